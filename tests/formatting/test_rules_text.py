import random
from dataclasses import replace

import pytest

from handfoot import DUEL, FAMILY, PARTNERS, Rules
from handfoot.internal import PRESETS, SETTINGS
from handfoot_harness.formatting.rules_text import explain_rules
from handfoot_harness.model.rules_files import load_rules, rules_toml
from tests.engine.positions import any_house_rules


def text(rules):
    return "\n".join(f"{topic}: {text}" for _, rows in explain_rules(rules) for topic, text in rows)


@pytest.mark.parametrize("key", SETTINGS)
def test_every_setting_changes_the_text(key):
    value = next(each for each in reversed(SETTINGS[key]) if each != getattr(PARTNERS, key))
    assert text(Rules(**{key: [value] if key == "thresholds" else value})) != text(PARTNERS)


@pytest.mark.parametrize(
    ("rules", "said", "unsaid"),
    [
        (PARTNERS, "60 points. That rises with the team's total: to 90 at 2,500, to 120 at 5,000", "upcard"),
        (PARTNERS, "four to seven 5, eight to king 10, ace 20, two 20, joker 50", "first needs"),
        (DUEL, "Two players", "partner"),
        (FAMILY, "50 in round 1, 90 in round 2, 120 in round 3 and 150 in round 4", "Asking"),
        (FAMILY, "the top 7 cards of the pile", "on a clean canasta"),
        (replace(FAMILY, thresholds=[50, 90]), "50 in round 1 and 90 in rounds 2 to 4", "120"),
        (replace(FAMILY, rounds=1), "must be worth 50 points.", "90"),
        (Rules(out_clean=2), "first needs 2 clean canastas.", "dirty canasta"),
        (Rules(red_threes="dead", red_three_points=1000), "A red three costs 1,000", "for each one"),
    ],
)
def test_the_text_has_the_real_values_and_nothing_from_other_rules(rules, said, unsaid):
    assert said in text(rules) and unsaid not in text(rules)


def test_a_written_file_reads_back_as_the_same_rules(tmp_path):
    for rules in [*PRESETS.values(), *(any_house_rules(random.Random(seed)) for seed in range(30))]:
        (file := tmp_path / "rules.toml").write_text(rules_toml(rules))
        assert load_rules(file) == rules


def test_the_command_explains_a_file_that_it_wrote_and_a_user_edited(handfoot):
    written = handfoot("rules", "family", "--toml").stdout
    file = handfoot.write("ours.toml", written.replace("clean_bonus = 500", "clean_bonus = 700"))
    shown = handfoot("rules", file).stdout
    assert "family with clean_bonus 700" in shown and "700 if clean" in shown
