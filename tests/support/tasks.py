"""A task of two sums, with one mode."""


def sums(folder, mode_keys):
    (folder / "task.toml").write_text(f'[modes.m]\ntemplate = "{{question}}"\n{mode_keys}\n')
    (cases := folder / "cases.csv").write_text("question,expected\nWhat is 2+2?,4\nWhat is 3+4?,7\n")
    return cases
