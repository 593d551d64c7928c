"""How numbers, names and addresses are dictated in French."""

from speechner.languages.dictation import Dictation, letters_by_sound, phrase_table
from speechner.languages.table import word_set

_HESITATIONS = word_set("euh heu hum hm mm ben bah")

DICTATION = Dictation(
    not_numbers=word_set("million millions milliard milliards second seconde secondes") | {"pour cent"},
    spellings={"zero": "zéro"},
    articles=word_set("un une"),
    letter_words=word_set("a y"),
    hesitations=_HESITATIONS,
    corrections=word_set("non pardon enfin plutot excusez-moi") | {"je reprends", "je recommence"},
    fillers=_HESITATIONS
    | word_set("alors donc oui ouais ok voila puis ensuite apres attendez attends encore cle")
    | {"d' accord", "et puis", "et ensuite", "et apres", "je repete", "je crois", "la cle", "et la cle"},
    repeats={"double": 2, "triple": 3, "2 fois": 2, "3 fois": 3, "4 fois": 4},
    repeats_after={"2 fois": 2},
    letter_prefixes=frozenset({"1 seul", "petit", "grand"}),
    letter_mentions=frozenset({"sans", "avec 1", "par 1", "pas de", "et 1", "c' est 1", "1 seul"}),
    letter_names=phrase_table({"Y": "i grec, y grec", "W": "double v", "Z": "zed", "Œ": "e dans l' o"}),
    letter_sounds=letters_by_sound(
        "BCDFGHJKLMNPQRSTVXZ", "bé cé dé effe gé hache ji ka elle emme enne pé ku erre esse té vé ixe zède"
    ),
    word_sounds=word_set("elle"),
    examples=frozenset({"comme", "comme dans"}),
    name_examples=frozenset({"de", "d'", "pour"}),
    accents=phrase_table(
        {
            "\u0301": "accent aigu, avec 1 accent aigu, avec accent aigu",
            "\u0300": "accent grave, avec 1 accent grave, avec accent grave",
            "\u0302": "accent circonflexe, circonflexe, avec 1 accent circonflexe",
            "\u0308": "trema, avec 1 trema, avec trema",
            "\u0327": "cedille",
            "": "majuscule, minuscule",
        }
    ),
    signs=phrase_table(
        {
            "@": "arobase, arrobase, arobas, arrobas, arobaze, arobasse, a robase, a commercial",
            ".": "point",
            "-": "tiret, trait d' union, tiret du 6, tiret du milieu, tiret du haut",
            "_": "underscore, tiret bas, tiret du bas, tiret du 8",
            "/": "slash, barre oblique",
            "+": "plus",
            "'": "apostrophe",
            " ": "espace, plus loin",
        }
    ),
    doubtful_at=word_set("at chez à"),
    unspaced=frozenset({"tout attache", "en 1 seul mot", "en 1 mot", "sans espace", "tout colle"}),
    number_cues=phrase_table(
        {
            "id.social": "secu, securite sociale, carte vitale, nir, assurance sociale, avs, "
            "numero d' assure, registre national, numero national",
            "id.iban": "iban, rib, compte bancaire, coordonnees bancaires",
            "id.card": "carte bancaire, carte bleue, carte de credit, numero de carte, numero de la carte, "
            "numero de ma carte, numero de votre carte, cb, mastercard, cryptogramme, "
            "ma carte, votre carte, derniers chiffres",
            "id.plate": "immatriculation, immatricule, immatriculee, immat, plaque",
            "id.document": "passeport, carte d' identite, piece d' identite, permis, titre de sejour, "
            "carte de sejour, carte de resident, cni, carte grise",
            "id.reference": "client, cliente, dossier, commande, contrat, facture, reference, compte, "
            "reservation, adherent, adherente, abonne, allocataire, matricule, sinistre, police, colis, "
            "suivi, ticket, fiscal, siret, siren, serie, identifiant, code, digicode, badge, etudiant, "
            "patient, fidelite, compteur, confirmation, mutuelle",
            "id.number": "imei, chassis, cheque",
            "loc.add.elec": "telephone, tel, portable, fixe, mobile, fax, joindre, joignable, appelez, "
            "appeler, appelle, rappelez, rappeler, rappelle, appelez-moi, appelle-moi, rappelez-moi, "
            "rappelle-moi, appelez-nous, composez, whatsapp, sms, ligne directe",
            "none": "code postal, amendement, amendements, article, articles, loi, decret, directive, "
            "reglement, resolution, pages, paragraphes, tirage, loto, numeros gagnants, score, vol, train, "
            "code civil, code penal",
        }
    ),
    number_words=word_set("numero numeros n no num code digicode identifiant matricule reference"),
    spelling_cues=phrase_table(
        {
            "name.first": "prenom",
            "name.last": "nom, nom de famille, monsieur, madame",
            "name": "societe, entreprise, ville, village, commune, rue",
            "": "ecrit, ecrire, ecris, ecrivez, epelle, epeler, epelez, epele, orthographe, appelle",
        }
    ),
    mail_cues=word_set("mail e-mail email courriel mel adresse ecrivez ecrivez-moi ecrivez-nous ecrire"),
    handle_cues=word_set("pseudo identifiant login insta instagram snap snapchat tiktok twitter discord"),
    birth_cues=word_set("ne nee nes nees naissance"),
    links=word_set(
        """
        c' est etait le la l' mon ma son sa votre au suivant suivante bien ca sera s' ecrit
        se termine finit commence par
        """
    ),
    conjunctions=word_set("et ou"),
    regions=("FR", "BE", "CH", "CA"),
)
