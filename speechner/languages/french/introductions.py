"""How French speakers give their own name, or that of the next to speak."""

from speechner.languages.introductions import Cue, Introductions

_HELLO = r"(?:bonjour|bonsoir|salut|coucou|allô|allo)"
_OPENING = (
    rf"^(?:(?:{_HELLO}|oui|alors|donc|et|euh|eh|bien|ben|bon|voilà|moi|madame|monsieur|maître|docteur"
    r"|à tous|à toutes|tout le monde|merci|enchantée?|bienvenue) )*"
)
_TITLE = r"(?:(?:le |la )?(?:monsieur|madame|mademoiselle|m\.|mme\.?|docteure?|dr\.?|professeure?|maître) )?"
_ITEM = (
    r"(?:le journal|le flash|les titres|les infos|les informations|la météo|le sport|les sports|la chronique"
    r"|l' édito|l' éditorial|la revue de presse|le point|(?:le |un )?reportage|(?:les )?explications"
    r"|(?:les )?précisions|(?:le )?récit|(?:l' )?analyse)"
)
_ROLE = r"(?:notre (?:correspondante?|envoyée? spéciale?|invitée?|journaliste|reporter) (?:\S+ ){0,3})?"
_TURN_ENDS = rf"(?:[.!…] )?(?:(?:{_HELLO}|c' est à vous|à vous|vous avez la parole) (?:[.!] )?)?$"

INTRODUCTIONS = Introductions(
    own=(
        Cue(
            rf"(?:je m' appelle|je me nomme|je me prénomme|mon (?:pré)?nom (?:est|c' est)) (?:: )?{_TITLE}",
            certain=True,
        ),
        Cue(rf"je me présente (?:: )?{_TITLE}"),
        # `Je suis` also means `I follow`.
        Cue(
            rf"(?:{_OPENING}|{_HELLO} |je me présente (?:: )?)je suis {_TITLE}",
            r"(?!sur |depuis |dans |partout )",
        ),
        Cue(rf"{_OPENING}(?:ici|moi c' est|vous parlez à|vous êtes avec) {_TITLE}", r"(?!a |est |dit |va )"),
        Cue(rf"{_OPENING}{_HELLO} (?:\S+ ){{0,2}}c' est {_TITLE}", r"(?!qui |que |qu' )"),
        Cue(rf"{_OPENING}(?:c' est )?{_TITLE}", r"(?:à l' appareil|au téléphone|au micro) (?:[.!] |je |$)"),
    ),
    next=(
        Cue(
            rf"{_ITEM} (?:de \S+ (?:h |heures? )?)?(?:: )?(?:c' est |(?:est |sont )?présentée?s? par )?"
            rf"(?:avec |de |d' |signé )?{_ROLE}",
            _TURN_ENDS,
        ),
        Cue(
            rf"(?:la parole (?:est )?(?:maintenant )?à|à vous|(?:on (?:écoute|retrouve|accueille)"
            rf"|écoutons|écoutez|nous (?:écoutons|retrouvons|accueillons|recevons)|je reçois|j' accueille)) "
            rf"{_ROLE}{_TITLE}",
            _TURN_ENDS,
        ),
        Cue(rf"{_OPENING}{_TITLE}", r"(?:vous avez la parole|c' est à vous|nous vous écoutons) (?:[.!] )?$"),
    ),
    greeting=Cue(rf"(?:bonjour|bonsoir|bienvenue) {_TITLE}", _TURN_ENDS),
    doubt=(
        r"\b(?:di(?:t|s|sait|sais|sent|re|sant)|répond\w*|écri\w+|chant\w+|si|que|qu'|imagin\w+"
        r"|merci à|c' était) "
    ),
    particles=frozenset({"de", "du", "des", "d'", "le", "la", "van", "von", "ben", "el"}),
)
