"""UIMA's CAS, which INCEpTION and DKPro exchange: as XMI or JSON."""
