"""Any task with a known answer: the study named `verdicts`."""
