"""The scenes of the toy world. `{}` stands for the thing, and outcomes go from likeliest to rarest."""

from typing import NamedTuple


class Background(NamedTuple):
    """The story before an event, and the five outcomes that can follow it."""

    story: str
    outcomes: tuple[str, ...]


class Scene(NamedTuple):
    """An event, the things that can fill its gap, and its two backgrounds, the likelier first."""

    event: str
    things: tuple[str, ...]
    backgrounds: tuple[Background, Background]


SCENES = (
    Scene(
        "PersonX finds a {}",
        ("wallet", "phone", "ring", "watch", "key", "scarf"),
        (
            Background(
                "PersonX is honest. PersonX walks in the park. A stranger is searching the grass.",
                (
                    "returns the {} to its owner",
                    "hands the {} to the police",
                    "asks who lost the {}",
                    "puts up a poster",
                    "earns a small reward",
                ),
            ),
            Background(
                "PersonX has no money. The rent is late. Nobody is looking.",
                (
                    "keeps the {}",
                    "sells the {} at the market",
                    "hides the {} in a drawer",
                    "hurries home",
                    "feels guilty all week",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX bakes a {}",
        ("cake", "pie", "loaf", "pizza", "tart", "muffin"),
        (
            Background(
                "PersonX cooks very well. Friends are coming over. The table is set.",
                (
                    "shares the {} with friends",
                    "cuts the {} into slices",
                    "feels proud",
                    "writes down the recipe",
                    "takes a photo of the {}",
                ),
            ),
            Background(
                "PersonX has never cooked. The oven is too hot. PersonX falls asleep.",
                (
                    "burns the {}",
                    "opens every window",
                    "throws the {} away",
                    "orders dinner instead",
                    "sets off the smoke alarm",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX misses the {}",
        ("bus", "train", "ferry", "tram", "plane", "boat"),
        (
            Background(
                "PersonX has an interview. The alarm did not ring. Time is short.",
                ("calls a taxi", "runs after the {}", "arrives late", "phones the office", "starts to panic"),
            ),
            Background(
                "PersonX is on holiday. The sun is out. There is no hurry.",
                (
                    "waits for the next {}",
                    "buys an ice cream",
                    "reads a book on a bench",
                    "explores the town",
                    "stays another night",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX sees a {}",
        ("dog", "horse", "goat", "cat", "goose", "pig"),
        (
            Background(
                "PersonX grew up on a farm. PersonX loves animals. The day is calm.",
                (
                    "pets the {}",
                    "feeds the {} an apple",
                    "smiles",
                    "gives the {} a name",
                    "remembers the old farm",
                ),
            ),
            Background(
                "PersonX was once bitten. PersonX fears animals. The lane is dark.",
                (
                    "runs away from the {}",
                    "screams",
                    "hides behind a tree",
                    "takes another road",
                    "climbs over a fence",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX takes a {} exam",
        ("maths", "history", "physics", "music", "biology", "chemistry"),
        (
            Background(
                "PersonX studied for weeks. PersonX slept well. The questions look easy.",
                (
                    "passes the {} exam",
                    "finishes early",
                    "celebrates with friends",
                    "gets the top mark",
                    "decides to teach {}",
                ),
            ),
            Background(
                "PersonX skipped every class. PersonX played games all night. The questions look hard.",
                (
                    "fails the {} exam",
                    "guesses the answers",
                    "hires a {} tutor",
                    "leaves the page blank",
                    "promises to work harder",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX breaks a {}",
        ("vase", "lamp", "plate", "mirror", "clock", "bowl"),
        (
            Background(
                "PersonX is at home. Everything there is old. PersonX likes to fix things.",
                (
                    "glues the {} together",
                    "sweeps the floor",
                    "buys a new {}",
                    "shrugs",
                    "looks for the toolbox",
                ),
            ),
            Background(
                "PersonX is in a shop. Everything there is costly. The owner is watching.",
                (
                    "pays for the {}",
                    "apologises to the owner",
                    "turns red",
                    "sneaks out of the shop",
                    "blames the cat",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX buys a {}",
        ("guitar", "piano", "violin", "flute", "drum", "trumpet"),
        (
            Background(
                "PersonX loves music. PersonX saved for a year. The evenings are free.",
                (
                    "plays the {} every day",
                    "joins a band",
                    "takes {} lessons",
                    "writes a song",
                    "wakes the neighbours",
                ),
            ),
            Background(
                "PersonX has a niece. Her birthday is near. She wants to make music.",
                (
                    "wraps the {} in paper",
                    "gives the {} to her",
                    "signs a birthday card",
                    "drives to the party",
                    "gets a big hug",
                ),
            ),
        ),
    ),
    Scene(
        "PersonX plants a {}",
        ("rose", "tulip", "bean", "tomato", "pumpkin", "sunflower"),
        (
            Background(
                "PersonX has a garden. The soil is rich. Spring has come.",
                (
                    "waters the {} daily",
                    "watches the {} grow",
                    "pulls out the weeds",
                    "builds a greenhouse",
                    "wins a prize at the fair",
                ),
            ),
            Background(
                "PersonX travels a lot. The flat is dark. No rain has fallen.",
                (
                    "forgets to water the {}",
                    "comes home to a dead {}",
                    "asks a neighbour for help",
                    "gives up gardening",
                    "tries a cactus next",
                ),
            ),
        ),
    ),
)
