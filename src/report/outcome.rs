//! From a report to an exit code.

use super::{ChangeStatus, LadderReport, Report, Status, Verdict};

/// How a command ended. Of several outcomes, the greatest wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Passed,
    /// Nothing failed, but something could not be judged.
    Undecided,
    /// A verdict, a comparison or the baseline failed.
    Failed,
    /// A usage, manifest or build error.
    Error,
}

impl Outcome {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Error => 2,
            Self::Undecided => 3,
        }
    }
}

impl LadderReport {
    pub fn outcome(&self, strict: bool) -> Outcome {
        let ran = self.rungs.iter().any(|rung| rung.status != Status::Cancelled);
        let has_data = self.rungs.iter().any(|rung| rung.status == Status::Ok);
        match self.verdict {
            _ if self.error.is_some() => Outcome::Error,
            Some(Verdict::Slower) if self.known.is_some() => Outcome::Passed,
            Some(Verdict::Slower | Verdict::Failed) => Outcome::Failed,
            Some(Verdict::Inconclusive) if strict => Outcome::Undecided,
            _ if ran && !has_data => Outcome::Undecided,
            _ => Outcome::Passed,
        }
    }
}

impl Report {
    pub fn outcome(&self, strict: bool) -> Outcome {
        let disagreed =
            self.comparisons.iter().any(|c| c.must_agree && c.agree_on_common == Some(false));
        let mut changes = self.baseline.iter().flat_map(|baseline| &baseline.changes);
        let regressed = changes.any(|change| change.status == ChangeStatus::Regressed);
        let least = if disagreed || regressed { Outcome::Failed } else { Outcome::Passed };
        self.ladders.iter().map(|ladder| ladder.outcome(strict)).fold(least, Outcome::max)
    }
}
