"""The small words of English. They show where a sentence goes on, and what language it is in."""

from speechner.languages.table import word_set

# A sentence does not end with one of these.
LINKING = word_set(
    """
    a an and as because but if its my nor of or our than the their whose your
    """
)
COMMON = LINKING | word_set(
    """
    about after all also although any are at be been before being between by can could did do does during
    each eight even every five for four from had has have he her here him his how in into is it it's just
    like more most nine no not now on one only over seven she should since six so some such ten that that's
    them then there these they this those though three through to two under until very was we were what when
    where whether which while who why with without would yes yet you zero
    """
)
# No other language of the table has these, even as loan words.
DISTINCTIVE = word_set(
    """
    about and are because been can't could does don't for from had have he his i'm is it it's my not of she
    that that's the their there they this to very was we were what when which who with would yeah you your
    """
)
