label: demonstration
batch: 200
count: 2
