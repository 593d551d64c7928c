"""How English speakers give a name, an address or a date of birth, and the names that are also words."""

from speechner.languages.english.common_words import COMMON
from speechner.languages.personal import CAPITAL, WORD, PersonalPhrases, one_of

_PAUSE = r"(?:(?:[,:…]|\.\.\.|uh|um|er) ){0,4}"
_NUMERAL = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh"
    r"|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"
)
_ORDINAL = rf"(?:first|second|third|fifth|eighth|ninth|twelfth|twentieth|thirtieth|{_NUMERAL}th)"
_NUMBER = rf"(?:\d[\d.,:-]*(?:st|nd|rd|th)? |(?:{_NUMERAL}-)?(?:{_NUMERAL}|{_ORDINAL}) )"
_NUMBERS = rf"{_NUMBER}(?:(?:oh )?{_NUMBER}){{0,7}}"

_TITLE = one_of(r"mr\.? mrs\.? ms ms_\. miss mister dr\.? doctor professor")
_RELATIVE = one_of(
    """
    son daughter father mother dad mum mom brother sister husband wife partner uncle aunt cousin nephew niece
    (?:grand|step)\\w+ \\w+-in-law (?:boy|girl)?friend neighbou?r colleague coworker boss manager
    """
)
_SMALL_WORD = one_of(" ".join(sorted(COMMON)) + r" i'\w+")
_NAME_WORD = rf"(?!{_SMALL_WORD}|{_TITLE}){CAPITAL}\S+ "
_NAME = rf"(?P<item>(?:{_NAME_WORD}){{1,4}})"
_NAMES = (
    rf"(?!miss |doctor |professor ){_TITLE}{_NAME}",
    rf"(?:(?:my|his|her|your|first|last|middle|maiden|family|full) name(?:'s)?|surname|nickname) {_PAUSE}"
    rf"(?:(?:is|was|it's) {_PAUSE})?{_NAME}",
    rf"(?:(?:under|in) the name(?: of)?|booked under|(?:calls?|called|named) (?:me|him|her)) {_NAME}",
    rf"(?:my|his|her|your|our|their) {_RELATIVE}(?:, )?{_NAME}",
    rf"{_NAME}, (?:that's |she's |he's )?(?:my|his|her) {_RELATIVE}[,.!] ",
    rf"{_NAME}(?:, )?(?:(?:that's |it's )?spel(?:led|t)|i'll spell) ",
)

_STREET = one_of("street avenue boulevard crescent terrace")
# These have other meanings, so they count only with a capital.
_WAY = one_of(r"road lane drive court close place way square gardens grove row highway parkway st\.? ave rd")
_POSTCODE = r"(?-i:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}) "
_ADDRESSES = (
    rf"(?P<item>(?:{_NUMBERS}|\d+[a-d] )(?:, )?(?:(?!{_SMALL_WORD}){WORD}){{1,3}}"
    rf"(?:{_STREET}|(?={CAPITAL}){_WAY}))",
    rf"(?P<item>(?:{_NAME_WORD}){{1,3}}(?:{_STREET}|(?={CAPITAL})(?:road|lane) ))",
    rf"(?:zip|zip code|zipcode|postcode|post code|postal code) (?:(?:[,:?]|uh|um|is|it's) ){{0,6}}"
    rf"(?P<item>{_NUMBERS}(?:, {_NUMBERS}){{0,4}}|(?:\w*\d\w* ){{1,2}})",
    rf"(?P<item>{_POSTCODE})",
    rf"(?P<item>(?:apartment|apt|flat|suite|p\.?o\.? box) (?:number )?(?:\d+\w? |{_NUMBERS}))",
)

_MONTH = one_of("january february march april (?-i:May) june july august september october november december")
_DATE_PART = rf"(?:{_NUMBER}|{_MONTH}|may (?=(?:the )?{_NUMBER}))"
_DATE_LINK = r"(?:(?:[,/'…-]|\.\.\.|uh|um|of|the|in|oh|may|no|sorry|(?<=thousand )and) ){0,4}"
_NO_DATE = r"(?!years |months |weeks |days |hours |children |kids |pounds |miles |of (?:us|them) )"
_WEEKDAY = one_of("monday tuesday wednesday thursday friday saturday sunday")
_DATE_START = rf"(?:{_WEEKDAY}(?:, )?)?(?:oh |the )?"
_DATE = rf"(?P<item>{_DATE_START}{_DATE_PART}(?:{_DATE_LINK}{_DATE_PART}){{0,12}}){_NO_DATE}"
_BIRTHS = (
    # A new clause ends the search: `born in Leeds and married in 2005`.
    rf"(?:born|birth) (?:and raised )?(?:(?!{one_of('and but then i we he she they who [.!]')})\S+ ){{0,8}}?"
    rf"{_DATE}",
    # The answer to a question may come after a few words.
    rf"(?:(?:date|year) of birth|birth date|birthdate|birthday(?:'s)?|dob|d\.o\.b\.?|born \?) "
    rf"(?:\S+ ){{0,14}}?(?!one (?:moment|second) |second [,.] ){_DATE}",
    rf"{_DATE}(?:, )?(?:is|that's) (?:my|his|her) (?:date of birth|birthday) ",
)
_THING = one_of("project idea company business firm movement brand festival band party club charity nation")
_OTHER_BIRTHS = (
    rf"(?:the|this|that|our|my) {_THING}(?:was|is) born (?:\S+ ){{0,8}}?{_DATE}",
    rf"birth of (?:the|this|our) {_THING}(?:\S+ ){{0,6}}?{_DATE}",
)
_PASSWORDS = (rf"password(?:'s| is| was| :) {_PAUSE}(?!{_SMALL_WORD})(?P<item>(?:{WORD}){{1,4}})",)

_NOUN = one_of(
    """
    bill mark will rose lily daisy violet iris ivy holly hazel heather olive ruby pearl amber jade crystal
    hope faith grace joy dawn summer autumn winter spring sky rain snow frost storm ray cliff brook river
    lake hill wood woods forest field fields stone bush moss reed rock bridge bridges church hall house park
    lane ford wall ward gate gates banks bank wells mills page book bell price penny cash grant chase jack
    pat nick chip drew baker cook smith taylor carpenter mason miller farmer fisher hunter porter potter
    butler barber gardener shepherd king queen prince knight bishop judge major dean fox wolf lamb bird
    robin swan hawk bull fish day love guy rice berry cherry miles west north
    """
)
_ADJECTIVE = one_of(
    "young long short little small rich frank brown white black green gr[ae]y strong sharp wise"
)
_VERB = one_of("mark bill hope grant chase rob sue pat cook hunt park love will may drew rose")
_DETERMINER = one_of("a an the my your his our their its every each some any no another")
_PRONOUN = one_of("i we they he she")
_COMMON_USES = (
    rf"(?:a|an|the|every|each|another) (?P<item>{_NOUN})",
    rf"(?:a|very|too) (?P<item>{_ADJECTIVE})",
    rf"(?:{_PRONOUN}|(?:i|we|they|he|she|you)'ll |don't |didn't )(?P<item>{_VERB})",
    r"(?:it|that|this|there|you) (?P<item>(?:will|may) )(?:be|not|have|never) ",
)
_LIKELY_COMMON_USES = (
    rf"{_DETERMINER}(?:{one_of('big small new old last next first good whole phone gas water')})?"
    rf"(?P<item>{_NOUN}|{_ADJECTIVE})",
    rf"(?:so|quite|really|still|how|(?:i|we|they|he|she|it) (?:was|were|is|are|am)) (?P<item>{_ADJECTIVE})",
    rf"(?:{_PRONOUN}|you |it )(?:(?:will|can|could|would|should|must|just|really) )?(?P<item>{_VERB})",
    rf"(?P<item>(?:will|may) )(?:{_PRONOUN}|{one_of('you be not have do go get take come make need never')})",
    rf"(?:made of|last|next|this|in) (?P<item>{one_of('wood stone summer autumn winter spring')})",
)

PHRASES = PersonalPhrases(
    names=_NAMES,
    relatives=(rf"{_NAME}, (?:that's |she's |he's )my {_RELATIVE}[.!] ",),
    spelled=(rf"{_NAME}, (?:that's |in )(?:two|three) words [.!] ",),
    addresses=_ADDRESSES,
    passwords=_PASSWORDS,
    births=_BIRTHS,
    other_births=_OTHER_BIRTHS,
    common_uses=_COMMON_USES,
    likely_common_uses=_LIKELY_COMMON_USES,
    determiner=_DETERMINER,
    town_link=r"(?:(?:,|uh|um|in|that's in) ){0,3}",
    pseudonym="Person",
)
