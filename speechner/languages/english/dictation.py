"""How numbers, names and addresses are dictated in English."""

from speechner.languages.dictation import Dictation, phrase_table
from speechner.languages.table import word_set

_HESITATIONS = word_set("uh um uhm er erm hmm mm")

DICTATION = Dictation(
    not_numbers=word_set("o million millions billion billions trillion hundreds thousands seconds"),
    spellings={"nought": "zero"},
    articles=word_set("one"),
    letter_words=word_set("a i"),
    zeros=word_set("oh o"),
    hesitations=_HESITATIONS,
    corrections=word_set("no sorry actually rather"),
    fillers=_HESITATIONS | word_set("yeah yes ok okay then uh-huh mm-hmm") | {"and then"},
    repeats={"double": 2, "triple": 3, "treble": 3},
    letter_names={"zed": "Z", "zee": "Z"},
    examples=frozenset({"as in", "for", "like", "like in", "as"}),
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
            "social insurance, nhs",
            "id.iban": "iban, bank account, sort code, routing",
            "id.card": "card, mastercard, amex, cvv, cvc, security code",
            "id.plate": "plate, plates, registration, reg",
            "id.document": "passport, licence, license, id card, identity card",
            "id.reference": "customer, client, file, case, order, contract, invoice, reference, ref, "
            "booking, reservation, member, membership, policy, claim, tracking, ticket, serial, id, code, "
            "account, pin, passcode, badge, employee, student, patient, confirmation, tax, record",
            "loc.add.elec": "phone, telephone, tel, mobile, cell, landline, fax, call, ring, dial, text me, "
            "reach me, reach us, reached, whatsapp, area code",
            "none": "zip, zip code, postal code, post code, postcode, amendment, amendments, article, "
            "articles, directive, regulation, resolution, pages, paragraphs, lottery, winning numbers, "
            "score, flight, train",
        }
    ),
    number_words=word_set("number numbers no code pin passcode id reference ref digits"),
    spelling_cues=phrase_table(
        {
            "name.first": "first name, given name",
            "name.last": "name, last name, surname, family name",
            "": "spell, spelled, spelt, spelling, spells, written, that's",
        }
    ),
    mail_cues=word_set("email e-mail mail address email's"),
    handle_cues=word_set("handle username login insta instagram snapchat tiktok twitter discord"),
    links=word_set("is was it it's that that's the my your me us on at be would will so sure ending ends in"),
    conjunctions=word_set("and or"),
    regions=("US", "GB", "IE", "AU"),
)
