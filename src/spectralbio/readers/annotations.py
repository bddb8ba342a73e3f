"""The fields that VEP and SnpEff write for each transcript, in a VCF or in a table."""

MAIN_TRANSCRIPT_FLAGS = ("maneselect", "mane", "canonical", "pick")


def change_text(amino_acids: str, position: str, consequence: str) -> str:
    """`R175H` from VEP's `R/H` and `175` or `175/393`."""
    if amino_acids in ("", "-"):
        return ""
    before, _, after = amino_acids.partition("/")
    suffix = "fs" if "frameshift" in consequence else after or "="
    return f"{before}{position.partition('/')[0]}{suffix}"


def protein_length(position: str) -> int | None:
    length = position.partition("/")[2]
    return int(length) if length.isdecimal() else None
