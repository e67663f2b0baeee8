"""Every diagram of the course, by name."""

from cwvae_tf.course.colours import EVENT, LOSS, NETWORK, POSTERIOR, PRIOR, STORY, TARGET
from cwvae_tf.course.drawing import Diagram, Node, draw
from data_prep.errors import choose


def text(x: float, y: float, label: str) -> Node:
    """A label with no frame around it."""
    return Node(x, y, label, NETWORK, "text")


def row(name: str, labels: list[str], x: float, y: float, step: float, colour: str = NETWORK) -> dict[str, Node]:
    """Boxes from left to right, called name0, name1, ..."""
    return {f"{name}{n}": Node(x + n * step, y, label, colour) for n, label in enumerate(labels)}


def graph(name: str, x: float, title: str, latents: dict[str, tuple[float, float, str, str]]) -> dict[str, Node]:
    """A graphical model from `x` on: the event, the target, and latents at (across, height, label, colour)."""
    nodes = {
        f"{name}x": Node(x, 0.8, "$x$", EVENT, "seen"),
        f"{name}y": Node(x + 2, 0.8, "$y$", TARGET, "seen"),
        name: text(x + 1, 0.2, title),
    }
    for key, (across, height, label, colour) in latents.items():
        nodes[name + key] = Node(x + across, height, label, colour, "hidden")
    return nodes


COURSE = Diagram(9.4, 2.9, {
    "c": Node(1.0, 2.3, "story so far\n(lesson 09)", STORY), "x": Node(1.0, 0.9, "event\nPersonX bakes a cake", EVENT),
    "e": Node(3.0, 0.9, "encoder\n(02, 03)"),
    "p": Node(4.5, 2.3, "prior: which answer\nshall it be? (05 to 08)", PRIOR),
    "q": Node(7.3, 2.3, "posterior: which answer\nwas it? (training only)", POSTERIOR),
    "d": Node(5.3, 0.9, "decoder\n(02, 03)"), "y": Node(7.0, 0.9, "targets\nproud, happy, ...", TARGET),
    "s": Node(8.7, 0.9, "scores\n(04, 10, 11)", LOSS),
}, "x>e>d>y>s e>p>d c~p y~q~d")  # fmt: skip

DATA = Diagram(9.4, 1.7, {
    **row("x", ["event", "personx · bakes · a · cake"], 0.6, 1.25, 2.1, EVENT),
    **row("y", ["target", "feels · proud"], 0.6, 0.45, 2.1, TARGET),
    "v": Node(5.0, 0.85, "vocabulary\nword → id"), "b": Node(6.7, 0.85, "padded ids\n(B, X), (B, Y)"),
    "m": Node(8.5, 0.85, "mask\nids ≠ 0"),
}, "x0>x1>v>b>m y0>y1>v")  # fmt: skip

SEQ2SEQ = Diagram(9.4, 3.0, {
    **row("x", ["bake", "the", "cake"], 0.6, 0.4, 1.1, EVENT), **row("h", ["$h_1$", "$h_2$", "$h_3$"], 0.6, 1.5, 1.1),
    "sum": Node(4.0, 1.5, "summary\n$h^x$", EVENT), **row("s", ["$s_1$", "$s_2$", "$s_3$", "$s_4$"], 5.4, 1.5, 1.15),
    **row("i", ["<start>", "let", "it", "cool"], 5.4, 0.4, 1.15, TARGET),
    **row("o", ["let", "it", "cool", "<end>"], 5.4, 2.6, 1.15, TARGET),
    "a": text(1.7, 2.3, "encoder: reads in both directions"), "b": text(4.3, 2.6, "decoder predicts"),
    "c": text(4.3, 0.4, "decoder reads"),
}, "x0>h0 x1>h1 x2>h2 h0)h1)h2)h1)h0 h2>sum>s0>s1>s2>s3 i0>s0>o0 i1>s1>o1 i2>s2>o2 i3>s3>o3")  # fmt: skip

ATTENTION = Diagram(9.0, 2.9, {
    **row("h", ["$h_1$ bake", "$h_2$ the", "$h_3$ cake"], 2.7, 0.35, 1.3, EVENT),
    **row("a", [r"$\alpha_1$", r"$\alpha_2$", r"$\alpha_3$"], 2.7, 1.35, 1.3),
    "q": Node(0.9, 1.35, "last decoder\nstate $s_{j-1}$"),
    "e": Node(4.0, 2.45, r"context $e_j = \sum_i \alpha_i h_i$", EVENT),
    "s": Node(6.6, 2.45, "new state $s_j$"), "w": Node(6.6, 1.35, "last word", TARGET),
    "y": Node(8.3, 2.45, "next word", TARGET),
    "t": text(1.1, 0.5, "scores every $h_i$;\na softmax gives the $\\alpha_i$"),
}, "h0>a0>e h1>a1>e h2>a2>e q>a0 q)a1 q)a2 e>s>y w>s")  # fmt: skip

BEAM = Diagram(7.6, 2.9, {
    "s": Node(0.7, 1.45, "<start>"), "a": Node(2.6, 2.2, "eats", TARGET), "b": Node(2.6, 0.6, "feels", TARGET),
    "a1": Node(5.0, 2.6, "cake", TARGET), "a2": Node(5.0, 1.8, "pie", TARGET),
    "b1": Node(5.0, 1.0, "proud", TARGET), "b2": Node(5.0, 0.25, "full", TARGET),
    "pa": text(1.5, 2.1, "0.6"), "pb": text(1.5, 0.75, "0.4"), "p1": text(3.8, 2.6, "0.55"),
    "p2": text(3.8, 1.8, "0.45"),
    "p3": text(3.8, 1.0, "0.9"), "p4": text(3.8, 0.22, "0.1"),
    "t1": text(6.4, 2.6, "0.33  greedy's choice"), "t2": text(5.75, 1.8, "0.27"),
    "t3": text(6.3, 1.0, "0.36  the likeliest"), "t4": text(5.75, 0.25, "0.04"),
}, "s>a>a1 a>a2 s>b>b1 b>b2")  # fmt: skip

SCORING = Diagram(9.4, 2.5, {
    "x": Node(0.7, 1.25, "event", EVENT), "m": Node(2.0, 2.0, "system"), "p": Node(2.0, 0.5, "people"),
    "o": Node(3.6, 2.0, "N outputs", TARGET), "r": Node(3.6, 0.5, "M references", TARGET),
    "b": Node(5.2, 1.1, "BLEU of\neach pair\n(N, M)"), "d": Node(7.8, 2.1, "distinct-n: are the outputs varied?", LOSS),
    "pr": Node(7.8, 1.25, "precision: is each output right?", LOSS),
    "re": Node(7.8, 0.45, "recall: is each reference found?", LOSS),
}, "x>m>o>b>pr x>p>r>b>re o>d")  # fmt: skip

CVAE_GRAPH = Diagram(9.2, 2.3, {
    **graph("a", 0.4, "Seq2Seq", {}), **graph("b", 3.6, "CVAE: generating", {"z": (1, 1.85, "$z$", PRIOR)}),
    **graph("c", 6.8, "CVAE: inferring $z$ in training", {"z": (1, 1.85, "$z$", POSTERIOR)}),
}, "ax>ay bx>bz>by bx>by cx~cz cy~cz")  # fmt: skip

CVAE = Diagram(9.4, 3.4, {
    "y": Node(0.7, 2.9, "target $y$", TARGET), "x": Node(0.7, 0.6, "event $x$", EVENT),
    "ey": Node(2.0, 2.9, "encoder"), "ex": Node(2.0, 0.6, "encoder"),
    "q": Node(3.9, 2.9, "posterior $q(z | x, y)$", POSTERIOR), "p": Node(4.2, 1.3, "prior $p(z | x)$", PRIOR),
    "kl": Node(4.2, 2.1, "KL", LOSS), "z": Node(6.3, 2.1, "$z$", NETWORK, "hidden"),
    "d": Node(7.2, 0.6, "decoder $p(y | x, z)$"), "n": Node(8.0, 1.6, "NLL of $y$", LOSS),
    "o": Node(8.8, 0.6, "output", TARGET),
    "t": text(5.95, 2.8, "training"), "g": text(5.75, 1.35, "generating"),
}, "y~ey~q~z x>ex>p>z>d>o d~n ex>d ex~q q~kl p~kl")  # fmt: skip

COLLAPSE = Diagram(9.0, 2.6, {
    "y": Node(0.8, 1.3, "the true\ntarget $y$", TARGET), "z": Node(3.9, 2.1, "through $z$", POSTERIOR),
    "w": Node(3.9, 0.5, "through the previous words", TARGET), "d": Node(6.7, 1.3, "decoder"),
    "o": Node(8.2, 1.3, "next word", TARGET),
    "a": text(6.2, 2.25, "noisy, and each nat is charged as KL"), "b": text(6.3, 0.35, "exact, and free"),
}, "y>z>d>o y>w>d")  # fmt: skip

RECONSTRUCTION = Diagram(9.4, 2.6, {
    "x": Node(0.6, 1.5, "event $x$", EVENT), "e": Node(1.9, 1.5, "encoder"),
    "d": Node(3.5, 1.5, "decoder\nstates $s_j$"),
    "z": Node(2.4, 2.25, "$z$", POSTERIOR, "hidden"), "y": Node(3.5, 0.35, "target $y$", TARGET),
    "r": Node(5.4, 1.5, "reconstructor\n(training only)"), "x2": Node(7.1, 1.5, "$x$ again", EVENT),
    "l": Node(8.5, 1.5, r"$\lambda \cdot$ NLL of $x$", LOSS), "n": Node(5.4, 0.35, "NLL of $y$", LOSS),
}, "x>e>d>y>n z>d~r~x2~l")  # fmt: skip

AWARE, SEMANTIC = (0.75, 1.9, "$z_{c'}$"), (2, 1.9, "$z$")
CWVAE = Diagram(9.6, 3.2, {
    **graph("a", 0.6, "inferring, in pretraining", {"a": (*AWARE, POSTERIOR), "z": (*SEMANTIC, POSTERIOR)}),
    "c": Node(0.3, 2.85, "$c$", STORY, "seen"), "zc": Node(0.45, 1.9, "$z_c$", STORY, "hidden"),
    "kl": Node(1.2, 2.8, "KL", LOSS),
    **graph("b", 3.9, "inferring, in fine-tuning", {"a": (*AWARE, POSTERIOR), "z": (*SEMANTIC, POSTERIOR)}),
    **graph("g", 7.2, "generating", {"a": (*AWARE, PRIOR), "z": (*SEMANTIC, PRIOR)}),
}, "c~zc~kl ax~zc aa~kl ax~aa~az ay~aa ax~az bx~ba~bz by~ba bx~bz gx>ga>gz>gy gx>gz ga>gy gx>gy")  # fmt: skip

INFERER = Diagram(9.4, 2.3, {
    "a": Node(0.8, 1.85, "sequence $a$\n(the target)", TARGET),
    "b": Node(0.8, 0.45, "sequence $b$\n(the event)", EVENT),
    "s": Node(2.5, 1.15, "a score for\neach pair $(i, j)$"),
    "ca": Node(4.7, 1.85, "$b$ reads $a$; average: $\\bar c^a$", TARGET),
    "cb": Node(4.7, 0.45, "$a$ reads $b$; average: $\\bar c^b$", EVENT),
    "h": Node(6.7, 1.15, "join, tanh"), "g": Node(8.4, 1.15, "mean and\nsoftplus scale", POSTERIOR),
}, "a>s>ca>h>g b>s>cb>h")  # fmt: skip

BASELINES = Diagram(9.4, 2.3, {
    **graph("a", 0.4, "Variational Seq2Seq", {"z": (1, 1.85, "$z$", POSTERIOR)}),
    "x": Node(3.6, 1.85, "$x$", EVENT, "seen"), "t": text(4.9, 0.2, "VRNMT"),
    "z1": Node(4.8, 1.85, "$z_1$", PRIOR, "hidden"), "z2": Node(6.0, 1.85, "$z_2$", PRIOR, "hidden"),
    "y1": Node(4.8, 0.8, "$y_1$", TARGET, "seen"), "y2": Node(6.0, 0.8, "$y_2$", TARGET, "seen"),
    **graph("g", 7.0, "CWVAE", {"a": (*AWARE, PRIOR), "z": (*SEMANTIC, PRIOR)}),
}, "ax>az>ay x>z1>y1>z2>y2 x>y1>y2 z1>z2 gx>ga>gz>gy gx>gz ga>gy gx>gy")  # fmt: skip

STAGES = Diagram(9.4, 2.8, {
    "s": Node(0.9, 1.6, "stories:\ncontext, event,\ntarget", STORY),
    "a": Node(3.3, 2.3, "pretrain, $\\lambda = 0.1$"), "b": Node(3.3, 1.35, "pretrain, $\\lambda = 0$"),
    "c": Node(3.3, 0.4, "random weights"),
    **{f"f{n}": Node(5.7, y, "fine-tune on\nevents alone", EVENT) for n, y in enumerate((2.3, 1.35, 0.4))},
    "t0": text(8.0, 2.3, "cwvae:\nmore text, and its context"), "t1": text(8.0, 1.35, "cwvae-text-only:\nmore text"),
    "t2": text(8.0, 0.4, "cwvae-unpretrained:\nneither"),
}, "s>a>f0>t0 s>b>f1>t1 c>f2>t2")  # fmt: skip

TABLE = Diagram(9.4, 2.3, {
    "a": Node(1.0, 1.75, "train one model\nat three $\\lambda$"), "b": Node(3.0, 1.75, "choose $\\lambda$\non dev"),
    "c": Node(5.2, 1.75, "train eight models\nwith each seed"), "d": Node(7.9, 1.75, "score each once\non test", LOSS),
    "e": Node(7.9, 0.5, "a small file\nfor each run"), "f": Node(5.2, 0.5, "paired bootstrap"),
    "g": Node(2.4, 0.5, "holds, reversed or not shown", LOSS),
}, "a>b>c>d>e>f>g")  # fmt: skip

STUDY = Diagram(9.4, 2.3, {
    "e": Node(0.8, 1.15, "sampled\ntest events", EVENT), "a": Node(2.6, 1.85, "system A"),
    "b": Node(2.6, 0.45, "system B"),
    "m": Node(4.0, 1.15, "shuffle"), "s": Node(5.5, 1.85, "sheet.csv", TARGET), "r": Node(7.1, 1.85, "raters"),
    "k": Node(5.9, 0.45, "key.json, which you keep"), "o": Node(8.5, 1.0, "scores for\neach system", LOSS),
}, "e>a>m>s>r>o e>b>m>k>o")  # fmt: skip

OWN_DATA = Diagram(9.4, 2.3, {
    "f": Node(0.7, 1.15, "your file", EVENT), "s": Node(2.3, 1.15, "split\nby event"),
    "a": Node(3.9, 1.9, "train", EVENT), "b": Node(3.9, 1.15, "dev", EVENT), "c": Node(3.9, 0.4, "test", EVENT),
    "m": Node(5.9, 1.9, "a few models"), "k": Node(5.9, 1.15, "choose one; check\nthe floors"),
    "r": Node(5.9, 0.4, "score it once", LOSS),
    "u": Node(8.2, 0.4, "use it", TARGET),
}, "f>s>a>m>k>r>u s>b>k s>c>r")  # fmt: skip

DIAGRAMS = {name.lower().replace("_", "-"): value for name, value in globals().items() if isinstance(value, Diagram)}


def diagram(name: str) -> None:
    """Draw the diagram that has this name in `DIAGRAMS`, such as `cvae-graph`."""
    draw(DIAGRAMS[choose("diagram", name, DIAGRAMS)])
