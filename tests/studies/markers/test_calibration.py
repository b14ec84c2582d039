from bve_core.studies.markers.calibration import calibrate, reasons_to_reject
from bve_core.studies.markers.planted import judge_plants


def test_each_fault_is_rejected_for_its_reason_alone_and_each_neighbour_accepted():
    report = calibrate()
    for row in report["faults"]:
        assert (row["found"], row["neighbour_found"]) == ([row["expected"]], []), row["fault"]
    assert report["passed"]
    assert report["baselines_lose"]


def test_a_broken_checker_fails_the_calibration():
    assert not calibrate(lambda specimen: [])["baselines_lose"]
    assert not calibrate(lambda specimen: ["other" for _ in reasons_to_reject(specimen)])["passed"]


def test_the_judges_faults_pass_the_first_two_layers():
    assert [reasons_to_reject(plant.faulty) for plant in judge_plants()] == [[], []]
