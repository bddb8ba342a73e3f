"""Fixtures' building blocks: made-up proteins, tiny checkpoints and ClinVar rows."""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from spectralbio.study.params import load_params
from spectralbio.variants import RESIDUES, THREE_LETTER

ROOT = Path(__file__).parent.parent
PARAMS = load_params(ROOT / "params.yaml")
BIN = Path(sys.executable).parent
EXAMPLE = ROOT / "src/spectralbio/data/example"
SEQUENCE = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQVKVKALPDAQFEVV"
THREE = {letter: code.title() for code, letter in THREE_LETTER.items()} | {"*": "Ter"}

SUMMARY_COLUMNS = (  # noqa: SIM905
    "#AlleleID,Type,Name,GeneID,GeneSymbol,HGNC_ID,ClinicalSignificance,ClinSigSimple,"
    "LastEvaluated,RS# (dbSNP),nsv/esv (dbVar),RCVaccession,PhenotypeIDS,PhenotypeList,Origin,"
    "OriginSimple,Assembly,ChromosomeAccession,Chromosome,Start,Stop,ReferenceAllele,"
    "AlternateAllele,Cytogenetic,ReviewStatus,NumberSubmitters,Guidelines,TestedInGTR,OtherIDs,"
    "SubmitterCategories,VariationID,PositionVCF,ReferenceAlleleVCF,AlternateAlleleVCF,"
    "SomaticClinicalImpact,SomaticClinicalImpactLastEvaluated,ReviewStatusClinicalImpact,"
    "Oncogenicity,OncogenicityLastEvaluated,ReviewStatusOncogenicity,"
    "SCVsForAggregateGermlineClassification,SCVsForAggregateSomaticClinicalImpact,"
    "SCVsForAggregateOncogenicityClassification"
).split(",")


def unavailable(reason):
    """Skip on a user's machine; in CI everything must run."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def run(*command, cwd=None, env=None, **options):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "1"} | (env or {})
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, **options
    )


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def made_up_protein(length, seed=0):
    return "M" + "".join(random.Random(seed).choices(RESIDUES, k=length - 1))


def substitutions(sequence, count, seed=0):
    """Distinct, and none at Met1."""
    every = [f"{w}{p}{m}" for p, w in enumerate(sequence[1:], 2) for m in RESIDUES if m != w]
    return random.Random(seed).sample(every, count)


def tiny_model(family, path):
    """Save a random fair-esm model as its authors did, and return it."""
    import esm
    import torch

    torch.manual_seed(0)
    alphabet = esm.Alphabet.from_architecture("ESM-1b")
    settings = argparse.Namespace(encoder_layers=3, encoder_attention_heads=4, token_dropout=True)
    if family == "esm2":
        model, header = esm.ESM2(3, 32, 4, alphabet), {"cfg": {"model": settings}}
    else:
        shape = argparse.Namespace(
            arch="roberta_large",
            layers=3,
            embed_dim=32,
            ffn_embed_dim=64,
            attention_heads=4,
            max_positions=1024,
            token_dropout=True,
            emb_layer_norm_before=family == "esm1b",
        )
        model, header = esm.ProteinBertModel(shape, alphabet), {"args": settings}
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    prefix = "encoder.sentence_encoder."
    torch.save(header | {"model": {prefix + k: v for k, v in model.state_dict().items()}}, path)
    return model.eval()


def clinvar_row(number, gene, variant, significance, transcript="NM_000001.2", **cells):
    change = f"{THREE[variant[0]]}{variant[1:-1]}{THREE[variant[-1]]}"
    return {
        "#AlleleID": number,
        "VariationID": 1000 + number,
        "Type": "single nucleotide variant",
        "Name": f"{transcript}({gene}):c.{number}A>G (p.{change})",
        "GeneID": sum(gene.encode()),
        "GeneSymbol": gene,
        "ClinicalSignificance": significance,
        "OriginSimple": "germline",
        "Assembly": "GRCh38",
        "ReviewStatus": "criteria provided, single submitter",
    } | cells


def variant_summary(rows, columns=SUMMARY_COLUMNS):
    lines = [columns, *([str(row.get(column, "-")) for column in columns] for row in rows)]
    return "".join("\t".join(line) + "\n" for line in lines).encode()


def uniprot_entry(accession, gene, sequence, synonyms=(), transcripts=None, features=()):
    references = [
        {
            "database": "MANE-Select",
            "id": "ENST00000000001.1",
            "properties": [{"key": "RefSeqNucleotideId", "value": transcript}],
        }
        | ({"isoformId": isoform} if isoform else {})
        for transcript, isoform in (transcripts or {}).items()
    ]
    return {
        "primaryAccession": accession,
        "entryAudit": {"sequenceVersion": 3},
        "genes": [{"geneName": {"value": gene}, "synonyms": [{"value": s} for s in synonyms]}],
        "sequence": {"value": sequence},
        "uniProtKBCrossReferences": references,
        "features": [
            {
                "type": "Domain",
                "description": name,
                "location": {"start": {"value": start}, "end": {"value": end}},
            }
            for name, start, end in features
        ],
    }
