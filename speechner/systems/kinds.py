"""The kinds of model folder that hold a whole system. Naming them here spares importing torch to read one."""

CTC = "ctc"
PIPELINE = "pipeline"
