"""Export of pair tables to other tools' formats. Directory formats include a data card."""
