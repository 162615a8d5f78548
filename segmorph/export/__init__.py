"""Exporting a model's word forms for other programs: Hunspell, foma and UniMorph's tools."""
