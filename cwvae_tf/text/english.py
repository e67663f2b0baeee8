"""The little that decoding knows of English.

A word of another language counts as content, unless it is spelled like one here.
"""

import regex

from cwvae_tf.text.whole_words import WholeWords

# No answer ends with one of these.
LAST_WORDS_OF_FRAGMENTS = """to a an the of and or but be being been get gets become becomes have has make makes feel
    feels is are was very his their my your its our into from with for about at if that some"""
# These say nothing alone. "To get a job" and "to have the job" mean much the same.
EMPTY_WORDS = """i me he him she her it we us they them you s t this these those any what who how in
    on by as so too also really more much lot lots do does did go goes got made take takes took able will
    would can am were had there something someone somebody anything thing things one else self himself herself
    themselves myself person personx persony personz x y new own"""
DANGLING = frozenset(LAST_WORDS_OF_FRAGMENTS.split())
FUNCTION_WORDS = DANGLING.union(EMPTY_WORDS.split())
ENDING, WORD = regex.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$"), regex.compile(r"\w")


def stem(word: str) -> str:
    """Crude, but the same for "quit" and "quits", and for "relaxed" and "relaxing"."""
    return ENDING.sub("", word)


def words_of(text: str) -> list[str]:
    """A text's words in lower case, without marks or a possessive ending."""
    return [word.removesuffix("'s") for word in WholeWords.split(text) if WORD.match(word)]


def content_of(text: str) -> list[str]:
    """The stems of the words that carry a text's meaning, in order."""
    return [stem(word) for word in words_of(text) if word not in FUNCTION_WORDS]
