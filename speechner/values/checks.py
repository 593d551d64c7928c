"""Whether digits are a telephone number or an identifier. Each library is loaded only for a likely one."""

import re
from collections.abc import Sequence


def is_telephone(digits: str, regions: Sequence[str]) -> bool:
    """Whether it is a whole number, either international or of one of `regions`."""
    if not re.fullmatch(r"\+?[0-9]{9,15}", digits):
        return False
    import phonenumbers

    for rank, region in enumerate(regions or [None]):
        try:
            number = phonenumbers.parse(digits, region)
        except phonenumbers.NumberParseException:
            continue
        # The library also takes a national number without its leading zero, which nobody dictates.
        national = re.sub(
            r"\D", "", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        )
        if not digits.startswith(("+", "00")) and digits not in (national, f"1{national}"):
            continue
        # Invented and newly opened numbers are in no list, so the right length is enough where it is fixed.
        fixed = (rank == 0 or digits[0] == "+" or number.country_code == 44) and len(digits) >= 10
        whole = (
            phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        )
        if (fixed and whole) or (len(digits) >= 10 and phonenumbers.is_valid_number(number)):
            return True
    return False


def is_iban(characters: str) -> bool:
    from stdnum.iso7064 import mod_97_10

    return 15 <= len(characters) <= 34 and mod_97_10.is_valid(characters[4:] + characters[:4])


def is_card(digits: str) -> bool:
    if not re.fullmatch(r"[2-6][0-9]{15}|3[47][0-9]{13}", digits):
        return False
    from stdnum import luhn

    return luhn.is_valid(digits)


def is_social(characters: str, said: str = "") -> bool:
    """Whether it is a French number with its key, or was `said` in the groups of a French or American one."""
    if re.fullmatch(r"\d{3}-\d{2}-\d{4}|[12] \d\d [01]\d \d\d \d{3} \d{3}(?: \d\d)?", said):
        return True
    if not re.fullmatch(r"[12][0-9]{5}[0-9AB][0-9]{8}", characters):
        return False
    from stdnum.fr import nir

    return nir.is_valid(characters)
