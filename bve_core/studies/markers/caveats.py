"""What a reader must know before trusting a judge or comparing two versions."""

from bve_core.records import Json


def confounds(a: Json, b: Json) -> list[str]:
    """What differs at once between two entries of `CorpusInfo.meta["versions"]`, as sentences."""
    first, second = ([" ".join(unit["text"].split()) for unit in version["units"]] for version in (a, b))
    shared = [text for text in first if text in second]
    words = [len(version["clean"].split()) for version in (a, b)]
    names = a["name"], b["name"]
    if a["sha256"] == b["sha256"]:
        notes = ["The two versions are the same text, so their clean arms differ by chance alone."]
    else:
        notes = [
            f"Wording: {len(shared)} units are the same, {len(first) - len(shared)} are only in "
            f"{names[0]} and {sum(text not in first for text in second)} only in {names[1]}. "
            "A difference in results belongs to all of the changes together, not to any one unit.",
            "Ids: each version has its own, so the tagged arms also differ in their markers.",
        ]
    if words[0] != words[1]:
        notes.append(
            f"Length: {names[0]} has {words[0]} words and {names[1]} has {words[1]}, which moves "
            "input tokens and cost whatever the rules say."
        )
    if len(first) != len(second):
        notes.append(
            f"Granularity: {names[0]} has {len(first)} units and {names[1]} has {len(second)}. "
            "More units give more to cite, and a broad unit is easier to be compatible with."
        )
    if shared != [text for text in second if text in first]:
        notes.append("Order: the units that they share come in a different order.")
    if a["proposed_by"] != b["proposed_by"]:
        notes.append("Maps: the two were cut into units by different means.")
    return notes
