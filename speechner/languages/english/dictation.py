"""How numbers, names and addresses are dictated in English."""

from speechner.languages.dictation import Dictation, letters_by_sound, phrase_table
from speechner.languages.table import word_set

_HESITATIONS = word_set("uh um uhm er erm hmm mm")

DICTATION = Dictation(
    not_numbers=word_set("o million millions billion billions trillion hundreds thousands seconds"),
    spellings={"nought": "zero"},
    articles=word_set("one"),
    letter_words=word_set("a i"),
    zeros=word_set("oh o"),
    hesitations=_HESITATIONS,
    corrections=word_set("no sorry actually rather") | {"i mean"},
    fillers=_HESITATIONS
    | word_set("yeah yes ok okay then uh-huh mm-hmm wait")
    | {"and then", "hold on", "hang on", "let me see", "followed by"},
    repeats={"double": 2, "triple": 3, "treble": 3},
    repeats_after={"twice": 2},
    letter_prefixes=frozenset({"capital", "lowercase", "lower case", "small", "single"}),
    letter_mentions=frozenset({"an", "with a", "no", "not", "letter", "without the", "without a"}),
    letter_names={"zed": "Z", "zee": "Z", "double you": "W"},
    letter_sounds=letters_by_sound(
        "BCDEFGHJKLMNOPRSTUVXY",
        "bee see dee ee eff gee aitch jay kay el em en oh pee are ess tee you vee ex why",
    ),
    word_sounds=word_set("see are you why oh gee ex jay kay"),
    examples=frozenset({"as in", "for", "like", "like in", "as"}),
    accents=phrase_table(
        {"\u0303": "with a tilde, with the tilde", "\u0308": "umlaut, with an umlaut", "\u0301": "acute"}
    ),
    signs=phrase_table(
        {
            "@": "at sign, at symbol",
            ".": "dot, period, full stop",
            "-": "dash, hyphen",
            "_": "underscore",
            "/": "slash, forward slash",
            "+": "plus",
            "'": "apostrophe",
            " ": "space, new word",
        }
    ),
    doubtful_at=word_set("at"),
    unspaced=frozenset({"all 1 word", "1 word", "all together", "no spaces", "no space"}),
    number_cues=phrase_table(
        {
            "id.social": "social security, ssn, my social, your social, national insurance, "
            "social insurance, nhs, medicare, pps",
            "id.iban": "iban, bank account, sort code, routing, checking account, savings account",
            "id.card": "card, mastercard, amex, cvv, cvc, security code, last 4, visa ending",
            "id.plate": "plate, plates, registration, reg, tag number",
            "id.document": "passport, licence, license, id card, identity card, green card, permit",
            "id.reference": "customer, client, file, case, order, contract, invoice, reference, ref, "
            "booking, reservation, member, membership, policy, claim, tracking, ticket, serial, id, code, "
            "account, pin, passcode, badge, employee, student, patient, confirmation, tax, record, "
            "loyalty card, prescription",
            "id.number": "imei, vin",
            "loc.add.elec": "phone, telephone, tel, mobile, cell, landline, fax, call, ring, dial, text me, "
            "reach me, reach us, reached, whatsapp, area code, extension",
            "none": "zip, zip code, postal code, post code, postcode, amendment, amendments, article, "
            "articles, directive, regulation, resolution, pages, paragraphs, lottery, winning numbers, "
            "score, flight, train",
        }
    ),
    number_words=word_set("number numbers number's no code pin passcode id reference ref digits"),
    not_numbered=word_set("of"),
    spelling_cues=phrase_table(
        {
            "name.first": "first name, given name",
            "name.last": "name, last name, surname, family name",
            "name": "company, town, village, city, street",
            "": "spell, spelled, spelt, spelling, spells, written, that's",
        }
    ),
    mail_cues=word_set("email e-mail mail address email's write"),
    handle_cues=word_set("handle username login insta instagram snapchat tiktok twitter discord gamertag"),
    birth_cues=word_set("born birth dob birthdate birthday"),
    links=word_set(
        "is was are it it's that that's the my your me us on at be would will so sure ending ends in with"
    ),
    conjunctions=word_set("and or"),
    regions=("US", "GB", "IE", "AU"),
)
