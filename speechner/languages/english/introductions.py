"""How English speakers give their own name, or that of the next to speak."""

from speechner.languages.introductions import Cue, Introductions

_HELLO = r"(?:hello|hi|hey|good (?:morning|afternoon|evening))"
_OPENING = (
    rf"^(?:(?:{_HELLO}|yes|yeah|well|so|and|oh|uh|um|okay|ok|there|everyone|everybody|all|sir|madam|thanks"
    r"|thank you|welcome) )*"
)
_TITLE = r"(?:(?:mr|mrs|ms|miss|mister|dr|doctor|professor)\.? )?"
_ROLE = r"(?:our (?:\S+ ){0,2}(?:correspondent|reporter|editor|guest) )?"
_TURN_ENDS = rf"(?:[.!…] )?(?:(?:{_HELLO}|welcome|go ahead|over to you) (?:[.!] )?)?$"
# `This is Ann, my sister` and `This is Ann. She sings` present someone else.
_NOT_ANOTHER = r"(?!(?:[.!] )?(?:my(?! name)|our|who|whom|whose|he|she|his|her)\b|and )"

INTRODUCTIONS = Introductions(
    own=(
        Cue(rf"(?:my (?:first |full )?name(?: is|'s)|i(?: am|'m) called) {_TITLE}", certain=True),
        Cue(rf"(?:{_OPENING}|{_HELLO} )(?:i am|i'm) (?:your host )?{_TITLE}"),
        Cue(
            rf"{_OPENING}(?:this is|you(?: are|'re) (?:speaking|talking) (?:to|with)) {_TITLE}", _NOT_ANOTHER
        ),
        Cue(
            rf"(?:{_HELLO}|for calling(?: \S+){{0,4}}) (?:\S+ )?(?:this is|it's) {_TITLE}",
            _NOT_ANOTHER,
        ),
        Cue(rf"{_OPENING}{_TITLE}", r"(?:speaking|here) (?:[.!] |how |from |$)"),
    ),
    next=(
        Cue(
            r"(?:over to(?: you)?|the floor (?:to|is yours)|please welcome|here(?: is|'s)|joined (?:now )?by"
            rf"|joining (?:us|me) (?:now )?is|the (?:news|weather|sport|headlines) (?:with|from|read by)) "
            rf"{_ROLE}{_TITLE}",
            _TURN_ENDS,
        ),
        Cue(
            rf"{_OPENING}{_ROLE}{_TITLE}",
            r"(?:reports|has (?:more|the story|the details)|you have the floor|over to you|go ahead) "
            r"(?:[.!] )?$",
        ),
    ),
    greeting=Cue(rf"(?:{_HELLO}|welcome) {_TITLE}", _TURN_ENDS),
    doubt=(
        r"\b(?:sa(?:id|y|ys|ying)|told|tells?|wr[oi]tes?|sang|goes|if|thinks?|thought|pretend\w*|imagine"
        r"|suppose|that was) "
    ),
    particles=frozenset({"de", "van", "von", "der", "bin", "al"}),
)
