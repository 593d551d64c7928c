"""The small words of French. They show where a sentence goes on, and what language it is in."""

from speechner.languages.table import word_set

# A sentence does not end with one of these.
LINKING = word_set(
    """
    au aux avec c' car ce ces cet cette chez comme d' dans de des dont du entre et j' je l' la le les leurs
    m' ma mais mes mon n' ne nos notre ou par parce puisque qu' que qui s' sa sans ses sous sur t' ta tes un
    une vers vos votre à
    """
)
COMMON = LINKING | word_set(
    """
    a afin ai ainsi alors après aujourd'hui aussi autre avait avant avoir beaucoup bien bon c'est ceci cela
    celle celui ceux chaque cinq comment contre depuis deux dire dix donc déjà elle elles en encore enfin
    ensuite est faire fait faut huit il ils jamais jusqu' leur lorsque lui là maintenant moi moins même neuf
    non nous on ont oui où pas pendant peu peut plus pour pourquoi puis quand quatre quel quelle quelques
    quoi rien se selon sept si six soit son sont souvent suis surtout toujours tous tout toute toutes trois
    trop très tu va voilà vous y zéro ça étaient était été être
    """
)
# No other language of the table has these, even as loan words.
DISTINCTIVE = word_set(
    """
    alors aussi avec cette dans elle est ils je mais nous pas qui sont très une vous
    """
)
