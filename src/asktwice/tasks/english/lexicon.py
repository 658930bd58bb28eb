"""The words by which a list of features is parsed. A word that is in no list here is taken for a noun."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# After "it", any word that ends in s is a verb. Elsewhere only these are.
VERBS = (
    "eat|live|lay|feed|hunt|swim|climb|move|grow|shed|breathe|use|come|cut|hold|make|need|require|produce|change|"
    "inhabit|belong|prey|run|work|remove|contain|hibernate|walk|jump|burrow|bite|weigh|spin|rotate|fly|dig|hop|"
    "sleep|sing|crawl|slither|migrate|communicate|provide|protect|operate|transport|emit|build|give|reproduce|"
    "purr|meow|roar|howl|chase|catch|groom|love|bark(?=s)|like(?=s)"
)
PARTICIPLES = "used|made|found|known|designed|powered|attached|shaped|held|worn|kept|able|capable|native|easy"
PREPOSITIONS = (
    "for|to|with|on|in|at|of|from|by|as|like|than|into|onto|through|towards?|over|under|near|around|about|between|"
    "during|without|within|along|across|against|behind|inside|outside|up"
)
FILLER = re.compile(
    r"\b(?:also|typically|usually|often|generally|commonly|primarily|mainly|mostly|very|extremely|highly|slightly|"
    r"relatively|quite|fairly|either|sometimes|always|(?:an? )?(?:wide )?(?:pair|set|series) of|"
    r"(?:type|kind|species|form) of) +|\b(?:razor|ultra)-"
)
FUNCTION_WORDS = _words(
    "is are was were be been being has have had can may will do does not it its they them their this that these "
    "those which who if when both either each all any some more most less other such up so too there what how etc "
    "none itself themselves yes overall varies vary depends differs ranges"
) | frozenset(PREPOSITIONS.split("|"))
# Modifiers that say nothing without their context, or that hold only of the noun ("a good swimmer" is not good).
VAGUE = _words(
    "various different multiple several many numerous distinct distinctive specific additional unique certain "
    "special specialized primary main characteristic typical excellent good great important popular common"
)
NUMBERS = _words("one two three four five six seven eight nine ten twelve single")
PLAIN_ADJECTIVES = _words(
    "large small big long short heavy light sharp flat round hard soft strong fast slow thin thick smooth narrow "
    "wide broad slender tough dry moist wet compact tall cheap simple safe deep rich rough sweet sour bitter hot "
    "cold warm cool loud quiet wild tame fierce gentle cute smart quick keen acute dense hollow solid rigid firm "
    "stiff blunt straight square oval huge giant slim sleek high low dark bright pale clear green brown black gray "
    "grey white red yellow blue orange pink purple golden tan wooden outer inner upper lower front rear hind marine "
    "loyal intelligent affectionate transparent opaque muscular circular rectangular triangular friendly scaly "
    "woolly curly prickly deadly airtight aquatic nocturnal diurnal social terrestrial arboreal cylindrical oily "
    "domestic electric electronic elastic toxic fresh ripe raw crisp blind mild calm alert robust fine coarse"
)
_ADJECTIVE_ENDING = re.compile(
    r".{2,}(?:ed|ous|[^t]al|ic|[ai]ble|ive|ful|less|like|ile|proof|weight|held|resistant|free)|"
    r".{3,}[^m][ae]nt|.*[^aeioul]y|.+-(?:\w+ed|like|toed)"
)
_NOUNS_LIKE_ADJECTIVES = re.compile(
    r"(?:animal|mammal|reptile|cable|table|vegetable|pedal|dial|speed|seed|reed|breed|weed|feed|file|tile|pile|"
    r"fabric|music|plastic|garlic|signal|material|cereal|seal|meal|hive|olive|drive|crocodile|automobile|body|"
    r"rodent|serpent|elephant|component|current|content|nutrient|ingredient|eggplant|pendant|"
    r"battery|berry|cherry|canopy|library|memory|entry|energy|safety|accessory|pantry|baby|puppy|country|city|"
    r"(?:.*(?:ity|ogy|ncy|omy|phy|ery)(?<!slippery)(?<!leathery)(?<!peppery)(?<!watery)(?<!feathery)))"
)
_NOUNS_IN_ING = _words(
    "wing ring string spring sting casing coating housing opening hearing lining marking ceiling"
)
# Kinds of thing: the entry "Social animals" says what a concept is, and not what it has.
KINDS = _words(
    "animal mammal reptile amphibian bird fish insect creature predator carnivore herbivore omnivore vertebrate "
    "invertebrate pet hunter swimmer climber runner tool instrument device machine vehicle weapon plant fruit vegetable"
)
# What every thing has, so that only "have smooth texture" is a feature, and "have texture" is none.
_ATTRIBUTES = (
    "size|shape|colou?r|colou?ration|weight|length|height|width|depth|thickness|diameter|appearance|texture|taste|"
    "flavou?r|smell|design|structure|build|construction|lifespan|span|speed|temperament|nature|diet|behaviou?r|"
    "habitat|range|capacity|system|mechanism|form|source|pattern|rate"
)
_HEADINGS = (
    "material|type|characteristic|feature|trait|function|use|usage|purpose|status|name|specie|option|age|other|"
    "abilitie|method|number|habit|safety|power|tool|part|component|sense|origin|cost|price|brand|style|example|fact|"
    "varietie|variety|breed|care|health|history|anatomy|biology|ecology|taxonomy|cycle|life|summary|overview|detail|"
    "role|threat|predator|prey|food|class|family|order|kingdom|genus|group|aspect|skill|need|benefit|strength|"
    r"attribute|propertie|qualitie|value|level|activitie|tips|growth|control|defen[cs]e|\w+(?:tion|sion|ity|ness|ment|[ae]nce|ism|ship)"
)
_ATTRIBUTE = re.compile(rf"(?:{_ATTRIBUTES})s?")
_HEADING = re.compile(rf"(?:{_ATTRIBUTES}|{_HEADINGS})s?")
_CONCRETE = re.compile(
    r"(?:vision|cushion|compartment|segment|attachment|suspension|transmission|ligament)s?"
)
# Headings under which a bare noun is a part, and those under which a bare adjective is true of the whole.
LISTS_PARTS = re.compile(
    r"\b(?:feature|characteristic|trait|part|component|anatom|physical|appearance|structure|sense|overview|here)"
)
DESCRIBES_THE_WHOLE = re.compile(
    r"\b(?:feature|characteristic|trait|physical|appearance|size|shape|colou?r|weight|diet|behavio|temperament|"
    r"personality|classification|type|social|activity|propert)"
)


def is_adjective(word: str) -> bool:
    """Whether a word is a known adjective, or ends like one."""
    ends_like_one = _ADJECTIVE_ENDING.fullmatch(word) and not _NOUNS_LIKE_ADJECTIVES.fullmatch(word)
    return word in PLAIN_ADJECTIVES or word in VAGUE or bool(ends_like_one)


def stands_alone(adjective: str) -> bool:
    """Whether an adjective holds without its noun: a large cat is large, but a musical box is not musical."""
    relational = adjective in VAGUE or (
        adjective.endswith(("al", "ic", "ive", "ary")) and adjective != "solitary"
    )
    return adjective in PLAIN_ADJECTIVES or (is_adjective(adjective) and not relational)


def is_noun(word: str) -> bool:
    """Whether a word can end a noun phrase."""
    verbal = word.endswith("ing") and word not in _NOUNS_IN_ING
    adverb = word.endswith("ly") and not word.endswith(
        ("fly", "belly", "family", "supply", "jelly", "assembly")
    )
    other = word in FUNCTION_WORDS or word in NUMBERS or (is_adjective(word) and word != "light")
    return bool(re.fullmatch(r"[^\W\d_][\w-]*", word)) and not (verbal or adverb or other)


def is_attribute(noun: str) -> bool:
    """Whether a noun, such as "shape", is a feature only with a modifier."""
    return bool(_ATTRIBUTE.fullmatch(noun))


def is_heading(phrase: str) -> bool:
    """Whether a phrase names a topic under which features are listed, as "Size" and "Social structure" do."""
    head = phrase.rpartition(" ")[2]
    verbal = head.endswith("ing") and head not in _NOUNS_IN_ING
    verbal |= bool(re.fullmatch(rf"(?:{VERBS})s?", phrase))
    return verbal or bool(_HEADING.fullmatch(head) and not _CONCRETE.fullmatch(head))


def is_part(label: str) -> bool:
    """Whether a label could name a part of a thing, as "Tail" does."""
    words = label.split()
    return (
        0 < len(words) <= 3
        and is_noun(words[-1])
        and not is_heading(label)
        and words[-1].rstrip("s") not in KINDS
    )
