"""Convert the league's data to the messages of league.proto."""

import json
from dataclasses import asdict

from handfoot_harness.league.bot_logs.faults import ForfeitEntry
from handfoot_harness.league.db.challenges import Challenge, ChallengeState
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.milestones.progress import AttemptProgress
from handfoot_harness.league.settings import LeagueSettings
from handfoot_harness.ratings import Pairing
from handfoot_protocol.v1 import league_pb2 as pb


def write_submission(submission: Submission) -> pb.Submission:
    return pb.Submission(
        id=submission.id,
        bot_name=submission.name,
        state=pb.SubmissionState.Value(f"SUBMISSION_STATE_{submission.state.name}"),
        version=submission.version,
        hash=submission.hash,
        received_at=submission.received_at,
    )


def write_fault(fault: ForfeitEntry) -> pb.LostByFault:
    return pb.LostByFault(
        game=fault.game.number,
        final=fault.game.final,
        is_milestone=fault.game.is_milestone,
        version=fault.version,
        reason=fault.reason,
        detail=fault.detail,
    )


def write_attempt(progress: AttemptProgress) -> pb.MilestoneAttempt:
    attempt, milestone = progress.attempt, progress.attempt.milestone
    return pb.MilestoneAttempt(
        milestone=milestone.name,
        opponent=milestone.opponent.name,
        score=milestone.score,
        games=milestone.games,
        version=attempt.version.version or 0,
        state=pb.AttemptState.Value(f"ATTEMPT_STATE_{'FAILED' if attempt.copy_of else attempt.state.name}"),
        copy_of=attempt.copy_of,
        sets=[pb.MilestoneSet(**asdict(each)) for each in progress.sets],
    )


def write_pairing(pairing: Pairing) -> pb.LeaguePairing:
    values = pairing.to_json()
    return pb.LeaguePairing(
        **{field.name: values[field.name] for field in pb.LeaguePairing.DESCRIPTOR.fields}
    )


def write_challenge(challenge: Challenge, settings: LeagueSettings) -> pb.Challenge:
    return pb.Challenge(
        id=challenge.id,
        name=challenge.name,
        rival=challenge.rival.label,
        games=challenge.games,
        state=pb.ChallengeState.Value(f"CHALLENGE_STATE_{challenge.state.name}"),
        problem=challenge.problem,
        seed=None if challenge.state is ChallengeState.PLAYING else challenge.seed,
        rules_json=json.dumps(settings.rules.to_json()),
        bank_seconds=settings.time.bank,
        increment_seconds=settings.time.increment,
        move_seconds=settings.time.move,
        hash=challenge.own.hash if challenge.own else "",
        rival_hash=challenge.rival.hash,
    )
