"""How French speakers give a name, an address or a date of birth, and the names that are also words."""

from speechner.languages.french.common_words import COMMON
from speechner.languages.personal import CAPITAL, WORD, PersonalPhrases, one_of

_PAUSE = r"(?:(?:[,:…]|\.\.\.|euh|heu|alors|donc) ){0,4}"
_NUMERAL = (
    r"(?:zéro|une?|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze|seize"
    r"|vingts?|trente|quarante|cinquante|soixante|septante|huitante|octante|nonante|cents?|mille|mil)"
)
_NUMBER = rf"(?:\d[\d.,:-]*(?:er|e|ème)? |{_NUMERAL}(?:-(?:et|{_NUMERAL})){{0,7}} )"
_NUMBERS = rf"{_NUMBER}(?:(?:et (?=un |onze ))?{_NUMBER}){{0,7}}"
# `Un` and `une` are articles far more often than numbers.
_FIGURE = rf"(?!une? ){_NUMBERS}"

_TITLE = one_of(r"monsieur madame mademoiselle m\. mme\.? mlle\.? docteure? dr\.? maître professeure?")
_RELATIVES = """
    fils fille père mère papa maman frère sœur soeur mari femme époux épouse oncle tante tonton tata cousine?
    neveu nièce gendre parrain marraine (?:beau|belle|grand|petite?|demi|ex)-\\w+ amie? copain copine voisine?
    frangine? gamine? enfants collègue compagnon compagne conjointe? patronn?e? chef
"""
_RELATIVE = one_of(_RELATIVES)
_SMALL_WORD = one_of(" ".join(sorted(COMMON)))
_NAME_WORD = rf"(?!{_SMALL_WORD}|{_TITLE}){CAPITAL}\S+ "
_PARTICLE = r"(?:(?-i:Le|La|De|Du) |(?:de la|de|du|d'|van|von|ben|el|da) )"
_NAME = rf"(?P<item>(?:(?-i:Le|La|De|Du) )?{_NAME_WORD}(?:{_NAME_WORD}){{0,3}})"
_NAMES = (
    rf"{_TITLE}(?P<item>{_PARTICLE}?(?:{_NAME_WORD}){{1,3}})",
    rf"(?:(?:[mst]'|vous) appel\w+|(?:me|se) (?:pré|sur)?nomm\w+|(?:pré|sur)nommée?|moi ,? ?c' est) "
    rf"{_PAUSE}{_NAME}",
    rf"(?:(?:mon|son|ton|votre) nom|nom d(?:e famille|e jeune fille|e naissance|' usage|' épouse)"
    rf"|prénom|surnom) {_PAUSE}"
    rf"(?:(?:c' est|c' était|est) {_PAUSE})?{_NAME}",
    rf"(?:de la part|au nom|sous le nom) (?:de|d') {_NAME}",
    rf"(?:, nom ,|épouse|née) {_NAME}",
    rf"{one_of('mon ma ton ta son sa notre votre leur')}{_RELATIVE}(?:, )?{_NAME}",
    # `Le fils à Nancy` is Nancy's son, while `mon fils à Nancy` lives there.
    rf"(?:le|la|les|l'|au|du) {_RELATIVE}(?:à|de|d') {_NAME}",
    rf"{_NAME}, (?:c' est )?{one_of('mon ma son sa')}{_RELATIVE}[,.!] ",
    rf"{_NAME}(?:, )?(?:à l' appareil|ça s' écrit|je (?:vous )?(?:l' )?épelle"
    r"|en (?:un|deux) (?:seul )?mots?) ",
)

_STREET = one_of("rue avenue boulevard bd impasse ruelle quai square faubourg lotissement lieu-dit")
# These have other meanings, so they count only between a number and a name.
_WAY = one_of(
    "place allée chemin route cours passage résidence cité villa voie sentier hameau montée traverse"
)
_OF = r"(?:(?:de la|de l'|de|du|des|d'|les?|la|l') )?"
_STREET_NAME = rf"(?:{_OF}(?:{_NAME_WORD}|\d+ (?={CAPITAL}))){{1,4}}"
_HOUSE = rf"{_FIGURE}(?:(?:bis|ter|[a-d]) )?(?:, )?"
_ADDRESSES = (
    rf"(?P<item>{_HOUSE}{_STREET}(?:{_STREET_NAME}|{_OF}{WORD}))",
    rf"(?P<item>{_HOUSE}{_WAY}{_STREET_NAME})",
    rf"(?P<item>{_STREET}{_STREET_NAME}(?:(?:, )?(?:au (?:numéro )?|numéro ){_FIGURE})?)",
    rf"code postal (?:(?:[,:?]|euh|c'|est|le) ){{0,6}}(?P<item>{_NUMBERS}(?:, {_FIGURE}){{0,4}})",
    rf"(?P<item>{one_of('appartement appart bâtiment escalier boîte_postale bp')}(?:numéro )?"
    rf"(?:{_FIGURE}|{CAPITAL}\d* |\d+\w ))",
)

_MONTH = one_of(
    "janvier f[ée]vrier mars avril mai juin juillet ao[uû]t septembre octobre novembre d[ée]cembre"
)
_DATE_PART = rf"(?:{_NUMBER}|{_MONTH}|premier )"
_DATE_LINK = r"(?:(?:[,/…-]|\.\.\.|euh|heu|du|de|en|le|mois|d'|l'|année|non|pardon|et(?= un | onze )) ){0,4}"
_NO_DATE = r"(?!ans |mois |semaines |jours |heures |enfants |kilos |euros )"
_WEEKDAY = one_of("lundi mardi mercredi jeudi vendredi samedi dimanche")
_DATE = (
    rf"(?P<item>(?:{_WEEKDAY})?(?!une? ){_DATE_PART}(?:{_DATE_LINK}(?!une ){_DATE_PART}){{0,12}}){_NO_DATE}"
)
_BIRTHS = (
    # A new clause ends the search: `née à Tours et mariée en 2005`.
    rf"(?:née?s?|naquit|naissance|accouché|vu le jour|venue? au monde) "
    rf"(?:(?!{one_of('''et mais puis je j' on il elle nous qui [.!]''')})\S+ ){{0,8}}?{_DATE}",
    # The answer to a question may come after a few words.
    rf"(?:(?:date|année|jour) (?:de naissance|d' anniversaire)|née? (?:quand|en quelle année)"
    rf"|(?:quand|quelle année) (?:\S+ ){{1,4}}née?|(?:mon|ton|son|votre) anniversaire(?! de mariage)) "
    rf"(?:\S+ ){{0,14}}?{_DATE}",
    rf"{_DATE}(?:, )?c' est (?:ma|sa) date de naissance ",
    rf"(?:je suis|(?:il|elle) est|(?:tu|vous) (?:es|êtes)) (?:de (?=19\d\d |20[0-2]\d |mille )|du ){_DATE}",
    rf"née?s? (?:[^.!?\s]+ ){{2,12}}et (?:\S+ ){_RELATIVE}(?:, )?(?:{_NAME_WORD})?(?:, )?(?:le|en) {_DATE}",
)
_THING = one_of(
    """
    projet idée association entreprise société mouvement marque festival groupe parti club journal concept
    initiative collectif coopérative syndicat fondation maison usine école ville union europe république site
    """
)
_OTHER_BIRTHS = (
    rf"(?:le|la|l'|ce|cet|cette|notre|mon|ma) {_THING}"
    rf"(?:(?!{_RELATIVE}|je |il |elle |où |qui ){WORD}){{0,3}}?"
    rf"(?:est|était|a) (?:née?|vu le jour) (?:\S+ ){{0,8}}?{_DATE}",
    rf"naissance (?:du|de la|de l'|de ce|de cette) {_THING}(?:\S+ ){{0,6}}?{_DATE}",
)
_PASSWORDS = (
    rf"mot de passe {_PAUSE}(?:c' est|c' était|est|:) {_PAUSE}(?!{_SMALL_WORD})(?P<item>(?:{WORD}){{1,4}})",
)

_MASCULINE = """
    olivier boulanger boucher berger meunier charpentier marchand pêcheur chasseur vigneron tailleur couturier
    fermier mercier barbier potier chevalier pasteur prévôt page roi comte baron prince duc marquis moine
    maire maçon masson cordier carrier sellier pommier poirier rosier laurier prunier noyer chêne frêne
    pin sapin bois buisson jardin verger champ pré pont moulin château bourg mont rocher roc lac puits
    four chemin loup renard lièvre merle pigeon coq mouton poisson bœuf cheval lion lapin rossignol pinson
    pain sucre marin ange ambre iris lys jasmin narcisse muguet soleil bonnet chapeau marteau voisin cousin
    parent neveu gendre bonhomme amour hasard piquet marc bouquet ruisseau printemps
"""
_FEMININE = """
    pierre rose violette marguerite capucine jacinthe églantine véronique pervenche fleur cerise prune olive
    clémentine myrtille cannelle vanille mélisse perle jade opale aurore aube victoire constance clémence
    prudence espérance grâce colombe harmonie mélodie marine reine blanche fontaine rivière forêt roche
    chapelle tour porte croix rue vigne lande plante salle vallée montagne colline côte marche barre grange
    source charlotte madeleine fortune lune étoile boulangère bergère
"""
_ADJECTIVES = """
    petit grand gros blanc blanche noir brun roux rouge vert rose violette gris blond beau bon jeune vieux
    long court fort riche sage doux léger gai joli gentil brave hardi noble parfait juste franc clair claire
    clément constant modeste aimable prudent honoré fidèle céleste
"""
_MATERIAL = one_of("pierre bois chêne pin sapin noyer olivier jade ambre fleur rose blanc noir rouge vert")
_DETERMINERS = """
    le la l' les un une des du au aux ce cet cette ces mon ma mes ton ta tes son sa ses notre nos votre vos
    leur leurs chaque quelques
"""
_PERSON = rf"(?:{_RELATIVE}|{_TITLE}|{one_of('famille petite? jeune certaine? dénommée? nommée? enfant')})"
_COMMON_USES = (
    rf"(?:une|cette|chaque|aucune|de la) (?P<item>{one_of(_FEMININE)})",
    rf"(?:un|ce|cet|chaque|aucun) (?P<item>{one_of(_MASCULINE)})",
    rf"(?:un|une) (?P<item>{one_of(_ADJECTIVES)})",
    rf"(?:très|trop|assez|aussi peu) (?P<item>{one_of(_ADJECTIVES)})",
    rf"(?!confiance |foi |cr[ouy]\w* ){WORD}en (?P<item>{_MATERIAL})",
    rf"{one_of('murs? murets? blocs? bancs? pont escalier statue tailleur âge cœur')}de (?P<item>pierre )",
)
_ADJECTIVE = one_of("grosse grande belle jolie vieille première dernière seule même gros bel vieil")
_LIKELY_COMMON_USES = (
    rf"(?:la|l'|ma|ta|sa|notre|votre|leur|une|cette) (?:{_ADJECTIVE})?(?P<item>{one_of(_FEMININE)})",
    rf"(?:le|l'|du|au|mon|ton|son|notre|votre|leur|un|ce) (?:{_ADJECTIVE})?(?P<item>{one_of(_MASCULINE)})",
    rf"(?:une petite|un petit|un grand|un beau|un bon) (?P<item>{one_of(_FEMININE + _MASCULINE)})",
    rf"{one_of(_DETERMINERS + ' tout toute plus moins')}(?P<item>{one_of(_ADJECTIVES)})",
    rf"{one_of(_DETERMINERS)}(?!{_PERSON}){WORD}(?:est |était )?"
    rf"(?P<item>{one_of('blanc blanche noir brun roux rouge vert rose violette gris léger clair claire')})",
)

PHRASES = PersonalPhrases(
    names=_NAMES,
    relatives=(rf"{_NAME}, (?:c' est )?{one_of('mon ma')}{_RELATIVE}[.!] ",),
    spelled=(rf"{_NAME}, en (?:un|deux|trois) (?:seul )?mots? [.!] ",),
    addresses=_ADDRESSES,
    passwords=_PASSWORDS,
    births=_BIRTHS,
    other_births=_OTHER_BIRTHS,
    common_uses=_COMMON_USES,
    likely_common_uses=_LIKELY_COMMON_USES,
    determiner=one_of(_DETERMINERS),
    town_link=r"(?:(?:,|euh|à|au|c' est à) ){0,3}",
    pseudonym="Personne",
)
