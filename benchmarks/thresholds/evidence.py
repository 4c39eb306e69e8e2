"""The thresholds of research, the drafter, the writer and the claim check."""

from benchmarks.thresholds import evidence_checks, evidence_drafts, evidence_pages

MEASURES = [*evidence_checks.MEASURES, *evidence_pages.MEASURES, *evidence_drafts.MEASURES]
FIXED = {
    "agents.draft.reviews.LEAST_SHARE_OF_SENTENCES_WITH_A_HABIT": "a matter of taste, which the manual states",
    "agents.research.overview.CAPABLE_MULTIPLE_OF_EVIDENCE": "a limit on the size of a prompt",
    "agents.research.overview.GUIDED_SHARE_OF_EVIDENCE_A_PAGE": "a limit on the size of a prompt",
    "agents.research.sources._PUBLISHERS": "a rule of thumb that the manual states, and that affects no ranking",
    "tools.evidence.claims.LEAST_FOREIGN_SUPPORT": "a policy that the manual states: a bare Yes alone passes no claim",
}
