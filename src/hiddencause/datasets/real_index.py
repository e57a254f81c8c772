"""The real tables: who measured them, where they are published, and the tasks cut from them."""

from dataclasses import dataclass, field
from typing import Literal

from hiddencause.datasets.download import Source

_RDATASETS = "vincentarelbundock/Rdatasets/1dcc2bf5f955cc1224a3e1307256e1fe86b68dae"
_TETRAD = "cmu-phil/example-causal-datasets/a23adc349a23fc34d258193b45c60522ca6355b4"


@dataclass(frozen=True)
class Task:
    #: `key`: the design of a test says which items share a cause. `recorded`: a column is taken
    #: away. `none`: an experiment in which every setting was recorded.
    truth: Literal["key", "recorded", "none"]
    file: str
    #: The key: each cause's items.
    causes: dict[str, list[str]] = field(default_factory=dict)
    #: The observed columns, where there is no key.
    columns: list[str] = field(default_factory=list)
    #: The column that is taken away.
    hidden: str | None = None
    #: Columns that `hidden` does not act on.
    unaffected: list[str] = field(default_factory=list)
    #: A file with the accepted graph over `columns` and `hidden`.
    graph: str | None = None
    #: The number of samples, if the file is a correlation matrix.
    rows: int | None = None

    @property
    def files(self) -> list[str]:
        return [self.file, self.graph] if self.graph else [self.file]

    @property
    def credit(self) -> str:
        return SOURCES[self.file].title


def _source(credit: str, repository: str, path: str, sha256: str) -> tuple[str, Source]:
    folder, _, name = path.rpartition("/")
    address = f"https://raw.githubusercontent.com/{repository}/{folder}/"
    return name, Source(credit, address, {name: sha256}, subfolder="real")


def _numbered(stem: str, first: int, last: int) -> list[str]:
    return [f"{stem}{number}" for number in range(first, last + 1)]


#: By file name.
SOURCES = dict(
    [
        _source(
            "Holzinger and Swineford 1939",
            _RDATASETS,
            "csv/sem/HS.data.csv",
            "8bfa14d52131ccddde6b13d9a40adbebd6f2702de0cca9ee43ecb3d6a7335a64",
        ),
        _source(
            "Thurstone and Thurstone 1941; Bechtoldt 1961",
            _RDATASETS,
            "csv/psych/Thurstone.csv",
            "e33708f19c3b92e45d9d19be3d42d665f9a7602890a6d78bb6175cae49f7ee9d",
        ),
        _source(
            "Bollen 1989",
            _RDATASETS,
            "csv/sem/Bollen.csv",
            "81caf00409dbb76c9e81a5ec12866d76faa86dc0eb050832d85fd7ce7e452600",
        ),
        _source(
            "Revelle, Wilt and Rosenthal 2010",
            _RDATASETS,
            "csv/psych/bfi.csv",
            "68ae71a96c2157b0c49b8d8f8ccaee1292f5e92adce9a3f202fdc7efac883dc9",
        ),
        _source(
            "Revelle and Anderson 1998",
            _RDATASETS,
            "csv/psych/small.msq.csv",
            "96c5663a314442c0481c82097d5c13f5a3ec943db010a3bee307051b32f0a7e4",
        ),
        _source(
            "High School and Beyond, NCES",
            _RDATASETS,
            "csv/openintro/hsb2.csv",
            "50b18e31ea0eeafd855b57456ea2e1e3c333a0ac5104b4c4d3ba754a3c962d25",
        ),
        _source(
            "Lee; analysed by Silva, Scheines, Glymour and Spirtes 2006",
            _TETRAD,
            "real/depression-coping/data/depressioncoping.continuous.dat",
            "4254a45f9468d52f1271cb9aabe550de8a6c274018c0aa49b7119d743a1abefc",
        ),
        _source(
            "Gorman, Williams and Fraser 2014",
            _RDATASETS,
            "csv/palmerpenguins/penguins.csv",
            "3c4c14fd9d1b3466dff2e046627cc32814ab6226c0e228c55f24e896a93a89b1",
        ),
        _source(
            "Anderson 1935; Fisher 1936",
            _RDATASETS,
            "csv/datasets/iris.csv",
            "398fadb8f48750d386d670e0b15c65944919682373bcaba59650c33eb5474362",
        ),
        _source(
            "Heinz, Peterson, Johnson and Kerk 2003",
            _RDATASETS,
            "csv/openintro/bdims.csv",
            "f8bdfb32096409c61dadcfbf0bc1fef7f57fa990713fb086eb37611fd422d071",
        ),
        _source(
            "Forina, Armanino, Lanteri and Tiscornia 1983",
            _RDATASETS,
            "csv/dslabs/olive.csv",
            "cf7cc19bf4ad3c8e52ef719dd81a7655511011152caba17a015e4184da289a05",
        ),
        _source(
            "Kuhn and Johnson 2019; Chicago Transit Authority",
            _RDATASETS,
            "csv/modeldata/Chicago.csv",
            "1a95c62b6fe8268583f0d66a4304640d23d313d50cb211b1ded8ebe621e9b109",
        ),
        _source(
            "Nash, Sellers, Talbot, Cawthorn and Ford 1994",
            _TETRAD,
            "real/abalone/data/abalone.continuous.txt",
            "78a38f1235c525c079f2cc7e5481cf42f1b71d9e4512847e28c2c9638766d379",
        ),
        _source(
            "Sachs, Perez, Pe'er, Lauffenburger and Nolan 2005",
            _TETRAD,
            "real/sachs/ground.truth/sachs.2005.ground.truth.graph.txt",
            "2406ec0f9cd34bcbcd33fb74282386232330a630dba68c0f2d01a0d985a652b9",
        ),
        _source(
            "Sachs, Perez, Pe'er, Lauffenburger and Nolan 2005",
            _TETRAD,
            "real/sachs/data/sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt",
            "c1c4b12bdbb2c5411f7410fa65792a3191500e4b5276df2f7d1bf35a41a42c71",
        ),
        _source(
            "Brooks, Pope and Marcolini 1989",
            _TETRAD,
            "real/airfoil-self-noise/data/airfoil-self-noise.continuous.txt",
            "a4b67505448b44375383feed4af3e7e80bfd4dac87d82710031dfecbf4674077",
        ),
        _source(
            "Gerritsma, Onnink and Versluis 1981",
            _TETRAD,
            "real/yacht-hydrodynamics/data/yacht.hydrodynamics.continuous.txt",
            "5044f9670c8579f15404a88b3be0db14939b9f69fa5c44d43686b82d7931d299",
        ),
        _source(
            "Yeh 1998",
            _RDATASETS,
            "csv/modeldata/concrete.csv",
            "8882c9faa0ee78caf4a8f67438b90325bc7cd7f823fe7ab89d3bd5e7ae3ceddf",
        ),
    ]
)

_SACHS = "sachs.2005.continuous.discrete.experimental.mixed.maximum.2.txt"

TASKS = {
    "tests-9": Task(
        "key",
        "HS.data.csv",
        {
            "visual": ["visual", "cubes", "flags"],
            "verbal": ["paragrap", "sentence", "wordm"],
            "speed": ["addition", "counting", "straight"],
        },
    ),
    "tests-24": Task(
        "key",
        "HS.data.csv",
        {
            "spatial": ["visual", "cubes", "paper", "flags"],
            "verbal": ["general", "paragrap", "sentence", "wordc", "wordm"],
            "speed": ["addition", "code", "counting", "straight"],
            "memory": ["wordr", "numberr", "figurer", "object", "numberf", "figurew"],
            "reasoning": ["deduct", "numeric", "problemr", "series", "arithmet"],
        },
    ),
    "democracy": Task(
        "key",
        "Bollen.csv",
        {
            "industry": ["x1", "x2", "x3"],
            "democracy1960": _numbered("y", 1, 4),
            "democracy1965": _numbered("y", 5, 8),
        },
    ),
    "big-five": Task(
        "key",
        "bfi.csv",
        {
            "A": _numbered("A", 1, 5),
            "C": _numbered("C", 1, 5),
            "E": _numbered("E", 1, 5),
            "N": _numbered("N", 1, 5),
            "O": _numbered("O", 1, 5),
        },
    ),
    "moods": Task(
        "key",
        "small.msq.csv",
        {
            "energy": ["active", "alert", "aroused"],
            "tiredness": ["sleepy", "tired", "drowsy"],
            "tension": ["anxious", "jittery", "nervous"],
            "calm": ["calm", "relaxed", "at.ease"],
        },
    ),
    "school": Task(
        "key", "hsb2.csv", {"achievement": ["read", "write", "math", "science", "socst"]}
    ),
    "coping": Task(
        "key",
        "depressioncoping.continuous.dat",
        {
            "STR": _numbered("STR", 1, 21),
            "DEP": _numbered("DEP", 1, 20),
            "COP": _numbered("COP", 1, 20),
        },
    ),
    "penguins": Task(
        "recorded",
        "penguins.csv",
        columns=["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"],
        hidden="species",
    ),
    "iris": Task(
        "recorded",
        "iris.csv",
        columns=["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"],
        hidden="Species",
    ),
    "bodies": Task(
        "recorded",
        "bdims.csv",
        columns=(
            "bia_di bii_di bit_di che_de che_di elb_di wri_di kne_di ank_di sho_gi che_gi "
            "wai_gi nav_gi hip_gi thi_gi bic_gi for_gi kne_gi cal_gi ank_gi wri_gi wgt hgt"
        ).split(),
        hidden="sex",
    ),
    "olive-oils": Task(
        "recorded",
        "olive.csv",
        columns=(
            "palmitic palmitoleic stearic oleic linoleic linolenic arachidic eicosenoic"
        ).split(),
        hidden="region",
    ),
    "stations": Task(
        "recorded",
        "Chicago.csv",
        columns=(
            "Austin Quincy_Wells Belmont Archer_35th Oak_Park Western Clark_Lake Clinton "
            "Merchandise_Mart Irving_Park Washington_Wells Harlem Monroe Polk Ashland Kedzie "
            "Addison Jefferson_Park Montrose California humidity pressure wind"
        ).split(),
        hidden="weekend",
        unaffected=["humidity", "pressure", "wind"],
    ),
    "abalone": Task(
        "recorded",
        "abalone.continuous.txt",
        columns=["Length", "Diam", "Height", "Whole", "Shucked", "Viscera", "Shell"],
        hidden="Rings",
    ),
    "sachs-pka": Task(
        "recorded",
        _SACHS,
        columns=["raf", "mek", "plc", "pip2", "pip3", "erk", "akt", "pkc", "p38", "jnk"],
        hidden="pka",
        graph="sachs.2005.ground.truth.graph.txt",
    ),
    "sachs-pkc": Task(
        "recorded",
        _SACHS,
        columns=["raf", "mek", "plc", "pip2", "pip3", "erk", "akt", "pka", "p38", "jnk"],
        hidden="pkc",
        graph="sachs.2005.ground.truth.graph.txt",
    ),
    "airfoil": Task(
        "none",
        "airfoil-self-noise.continuous.txt",
        columns=["Frequency", "Attack", "Chord", "Velocity", "Displacement", "Pressure"],
    ),
    "yacht": Task(
        "none",
        "yacht.hydrodynamics.continuous.txt",
        columns=("cent-boy prismatic len-disp beam-draught len-beam froude res-resist").split(),
    ),
    "concrete": Task(
        "none",
        "concrete.csv",
        columns=(
            "cement blast_furnace_slag fly_ash water superplasticizer coarse_aggregate "
            "fine_aggregate age compressive_strength"
        ).split(),
    ),
    "thurstone": Task(
        "key",
        "Thurstone.csv",
        {
            "verbal": ["Sentences", "Vocabulary", "Sent.Completion"],
            "fluency": ["First.Letters", "Four.Letter.Words", "Suffixes"],
            "reasoning": ["Letter.Series", "Pedigrees", "Letter.Group"],
        },
        rows=213,
    ),
}
