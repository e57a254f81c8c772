"""A noisy-OR learner of your own: causal power with no path blocked."""


def discover(table, seed):
    """`table` has a 0/1 column for each variable, and `intervened`. Returns signed links."""
    names = table.columns.drop("intervened")
    links = []
    for source, rows in table[table["intervened"].isin(names)].groupby("intervened"):
        off = 1 - rows[names].groupby(source).mean()
        power = (off.loc[0] - off.loc[1]) / off.max()
        links += [(source, target, power[target]) for target in power.index[power.abs() > 0.15]]
    # A cause reaches more variables than its effect does, which rules out cycles.
    reach = {name: sum(link[0] == name for link in links) for name in names}
    return [link for link in links if reach[link[0]] > reach[link[1]]]
