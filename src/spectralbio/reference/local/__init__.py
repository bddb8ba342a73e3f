"""The local reference: MANE, an alignment of mammals and Swiss-Prot, in one indexed folder."""
