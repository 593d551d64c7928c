"""A CTC head that takes one step for each word that a transducer emits, with room for tags around it."""
