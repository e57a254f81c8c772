"""The metrics by name, apart from their code, which figures need not wait to import."""

#: What each column measures.
METRICS = {
    "f1_net": "F1 network",
    "f1_conf": "F1 confounded",
    "f1_nodes": "F1 confounded variables",
    "shd": "Structural Hamming distance",
    "sid": "Structural intervention distance",
    "f1_pairs": "F1 confounded pairs",
    "f1_possible": "F1 possibly confounded pairs",
    "f1_skeleton": "F1 skeleton",
    "shd_cpdag": "SHD of equivalence classes",
    "precision_net": "Precision network",
    "recall_net": "Recall network",
    "precision_conf": "Precision confounded",
    "recall_conf": "Recall confounded",
}
LOWER_IS_BETTER = frozenset({"shd", "sid", "shd_cpdag"})
#: For axes and tables, with the other measures that they show.
LABELS = METRICS | {
    "shd": "SHD",
    "sid": "SID",
    "f1_possible": "F1 possible pairs",
    "false_alarm": "False alarms",
    "false_alarm_3": "False alarms of 3 or more",
    "recovery": "Correlation",
    "seconds": "CPU seconds",
}
