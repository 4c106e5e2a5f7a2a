"""The anonymiser's rules with the real tagger, on sentences that were written for these tests."""

import random

import polars as pl
import pytest
from talkprint.anonymization.annotation import Annotator, annotated_turn, with_annotations
from talkprint.anonymization.identifiers import Terms, find_identifiers
from talkprint.anonymization.stand_ins import NamePools, StandIns, put_tags
from talkprint.anonymization.style import plain_style
from talkprint.anonymization.word_lists import DIGITS


@pytest.fixture(scope="module")
def marked():
    """Return a function that reads a dialogue whose turns, of A and B in turn, are split by |."""
    annotator = Annotator()

    def read(dialogue):
        texts = dialogue.split(" | ")
        turns = pl.DataFrame({"text": texts, "speaker": ["AB"[n % 2] for n in range(len(texts))]})
        rows = with_annotations(turns, annotator.annotate(turns["text"])).iter_rows(named=True)
        find_identifiers(call := [annotated_turn(row, n) for n, row in enumerate(rows)], Terms())
        return call

    return read


def written(call):
    return " | ".join(turn.rewritten() for turn in call)


HIDDEN = {
    "my name is will how can i help": "my name is [PERSON] how can i help",
    "hi uh my name is grace | yes | baker": "hi uh my name is [PERSON] | yes | [PERSON]",
    "MY NAME IS JAMES MILLER AND I LOST MY CARD": "MY NAME IS [PERSON] AND I LOST MY CARD",
    "what is your name | mary brown": "what is your name | [PERSON]",
    "That's Priya's car. [Priya laughs]": "That's [PERSON]'s car. [[PERSON] laughs]",
    "now over to wiktor | thanks jumaane": ("now over to [PERSON] | thanks [PERSON]"),
    "We asked Chip about it.": "We asked [PERSON] about it.",
    "we moved to chicago": "we moved to [PLACE]",
    "this is maple grove credit union": "this is [ORGANISATION] union",
    "how do you spell it | b as in boy a k e r": "how do you spell it | [SPELLING]",
    "it's four one five | okay | five five five oh one | yes | double two": (
        "it's [NUMBER] | okay | [NUMBER] | yes | [NUMBER]"
    ),
    "my card ends in forty two seventeen": "my card ends in [NUMBER]",
    "five five five to one for nine": "[NUMBER]",
    "Call 212-555-0187, or write to ann@example.org.": "Call [NUMBER], or write to [CODE].",
    "ann dot lee at acme dot com": "[CODE] dot [CODE] at [CODE] dot com",
    "it's nine twelve first street upper lake oregon nine seven four one two": (
        "it's [NUMBER] [STREET] street [PLACE] [NUMBER]"
    ),
    "ten main street | [noise] | [noise] | main street": (
        "[NUMBER] [STREET] street | [noise] | [noise] | [STREET] street"
    ),
    "my address is four two | yes | birch that's b i r c h": (
        "my address is [NUMBER] | yes | [STREET] that's [SPELLING]"
    ),
    "I live at 14 Elm Close, SW1A 1AA.": "I live at [NUMBER] [STREET] Close, [CODE].",
    "And your mother's maiden name? | Brown. Like the colour.": (
        "And your mother's maiden name? | [PERSON]. Like the colour."
    ),
    "and your memorable word | it's pineapple": "and your memorable word | it's [PERSON]",
    "what was his last name | baker i think": "what was his last name | [PERSON] i think",
    "i live at twenty two acacia road leeds l s six two a b": (
        "i live at [NUMBER] [STREET] road [PLACE] [CODE]"
    ),
    "it's m one | yes | one a e i think": "it's [CODE] | yes | [CODE] i think",
    "send it to k one a zero b one": "send it to [CODE]",
    "1428 Maple Grove Avenue, apartment 3B, Dayton.": (
        "[NUMBER] [STREET] Avenue, apartment [CODE], [PLACE]."
    ),
    "i am in flat three b": "i am in flat [NUMBER] [CODE]",
    "It is 221B Baker Street.": "It is [CODE] [STREET] Street.",
    "he lives at number 12 next door": "he lives at number [NUMBER] next door",
    "house number seven": "house number [NUMBER]",
    "yeah it's thanh nguyen | thanks thanh": "yeah it's [PERSON] | thanks [PERSON]",
    "born on the twenty first of may nineteen eighty": "born on the [DATE] of [DATE]",
    "It was due on March 3rd, 2019, or 5/4/2019.": "It was due on [DATE], or [DATE].",
}


@pytest.mark.parametrize("dialogue", HIDDEN)
def test_identifiers_are_found_as_they_come_in_speech(marked, dialogue):
    put_tags(call := marked(dialogue))
    assert written(call) == HIDDEN[dialogue]


@pytest.mark.parametrize(
    "dialogue",
    [
        "your account balance is one thousand two hundred and five dollars",
        "It rose by 12.5% to $45000 between 2019 and 2020.",
        "i will pay the bill on monday at eleven a m [noise] <unk>",
        "you may take two or three paracetamol for the brown mark",
        "we rented an apartment two years ago and it is a ten a m start",
        "we live well and that is number one for me",
        "Your maiden name? | Just a moment.",
        "Take some Ibuprofen in the Summer, says Mom.",
        "I, I, I think a number of 100 year old trees are down the road.",
    ],
)
def test_amounts_and_common_words_stay(marked, dialogue):
    put_tags(call := marked(dialogue))
    assert written(call) == dialogue


def test_what_is_read_back_gets_the_same_stand_ins(marked):
    call = marked(
        "my name is linda and my number is four one five | okay | five five five two one nine | "
        "thanks linda so 415-555-219 | yes two one nine"
    )
    StandIns(NamePools.avoiding({"linda"}, {"linda"}), random.Random(0)).put(call)
    first, _, rest, read_back, ending = (turn.rewritten().split() for turn in call)
    digits = "zero one two three four five six seven eight nine".split()
    number = "".join(str(digits.index(word)) for word in first[-3:] + rest)
    assert read_back[1] == first[3] != "linda"
    assert read_back[-1].replace("-", "") == number != "415555219"
    assert ending[1:] == rest[-3:]


def test_a_stand_in_is_the_same_kind_of_word(marked):
    call = marked(
        "It's Siobhan Kowalczyk. | Thanks, Mrs. Kowalczyk. | w hope seven seven at acme dot com"
    )
    StandIns(pools := NamePools.avoiding(set(), set()), random.Random(0)).put(call)
    name, thanks, email = (turn.rewritten().rstrip(".").split() for turn in call)
    assert name[1] in pools.unisex and name[2] in pools.surnames
    assert thanks == ["Thanks,", "Mx.", name[2]]
    assert len(email[0]) == 1 and {*email[2:4]} <= set(DIGITS) - {"seven"}


def test_a_password_that_may_have_been_given_is_doubtful(marked):
    _, answer = marked("what is your password | it is sunshine")
    assert [token.word for token in answer.tokens if token.doubt] == ["sunshine"]


def test_no_stand_in_is_a_word_of_the_corpus_or_holds_a_replaced_name():
    pools = NamePools.avoiding({"mary", "smith"}, {"ann"})
    names = [*pools.female, *pools.male, *pools.surnames, *pools.places]
    assert "Linda" in names and not {"Mary", "Smith", "Joanna", "Ann"} & set(names)


PLAIN = {
    "Well, uh, I, I don't, you know, like the, the th-, thing.": "I do not like the thing.",
    "It was fine. | I see. | Is it $20? | Yeah.": "It was fine. |  | Is it $20? | Yes.",
    "No, no, we won't, we can't go.": "No no we will not we can not go.",
    "Do you know what kind of dog it's been?": "Do you know what kind of dog it has been?",
    "did it hurt | huh-uh": "did it hurt | no",
    "She is not really well, and it rose 5%.": "She is not really well. It rose 5%.",
    "I guess my wife's got quite a few.": "I think my spouse has many.",
    "That's, I left, because it's like, it rained too.": "I left. It rained.",
    "It is a good dog. | That's right.": "It is a good dog. | ",
    "I have a dog. | Do you? | Yeah.": "I have a dog. |  | ",
    "So you want to close the account. | Yes.": "You want to close the account. | Yes.",
    "I'm going to cancel it now. | Okay, sure.": "I am going to cancel it now. | Okay.",
    "we'll send a new card | uh-huh": "we will send a new card | yes",
    "You'd like a refund. | That's right.": "You would like a refund. | That is right.",
    "You agree to the fee. | I do.": "You agree to the fee. | I do.",
    "Shall I close it? | All right.": "Shall I close it? | Yes.",
    "Shall I close it? | Of course not.": "Shall I close it? | Not.",
    "You want to close it. | Certainly not.": "You want to close it. | Not.",
    "Is it five? | That's right.": "Is it five? | That is right.",
    "We'll fly home. | Oh, that's nice.": "We will fly home. | ",
    "It helps if you want to save. | Yeah.": "It helps if you want to save. | ",
    "i can't pay that i was on ecosaver": "i can not pay that i was on ecosaver",
    "Someone thinks that it is cold up here.": "Somebody thinks it is cold here.",
}


@pytest.mark.parametrize("dialogue", PLAIN)
def test_style_drops_habits_and_keeps_what_was_said(marked, dialogue):
    plain_style(call := marked(dialogue), random.Random(0))
    assert written(call) == PLAIN[dialogue]


@pytest.mark.parametrize(
    "sentence",
    [
        "If you go and you see it we pay.",
        "I did not leave because I was ill.",
        "We add small fish so they do not starve.",
        "It is the system you and I use.",
        "We drove as far as the lake.",
        "It was so big it sank.",
        "The box is too big.",
        "I grew up here.",
        "We bought five tons of steel.",
        "The thing is broken.",
        "Let me see the bill.",
        "I can tell by the way he walks.",
        "It was just me.",
        "You can take either.",
        "We met virtually.",
        "He said he was ill and he had a cold.",
        "I am fine. They are great.",
        "We saw the film. It is funny.",
        "Nobody knows what it is like.",
        "It is not very good.",
        "It costs just five dollars.",
        "I do not sleep as well.",
        "I asked the man which is better.",
        "He worked for the W P A.",
        "It is NW-88213-K or 415-555-0137.",
        "It fell to -5 and cost $20.",
    ],
)
def test_style_leaves_a_listed_word_where_it_has_a_meaning(marked, sentence):
    plain_style(call := marked(sentence), random.Random(0))
    assert written(call) == sentence
