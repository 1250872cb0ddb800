//! The lines of the limits that a ladder's rungs foresaw.

use std::collections::HashSet;

use super::Inquiry;
use crate::evidence::{Limit, Measurement};
use crate::report::{LadderReport, LimitReport};
use crate::support::text;

impl Inquiry<'_> {
    /// Adds each limit to the report, and a note for each in the user's code that was not reached.
    pub fn name_limits(&self, rungs: &[Measurement], report: &mut LadderReport) {
        let top = rungs.iter().filter(|m| m.is_ok()).max_by_key(|m| m.size());
        let Some((top, counted)) = top.zip(self.built.harness.counted.as_ref()) else { return };
        let locate = |limit: &Limit| {
            let places = counted.symbols.returning_to(limit.address);
            let place = places.iter().find(|place| self.locator.is_shown(place, self.built))?;
            let frame = self.locator.frame(place, self.ladder, self.built);
            Some(LimitReport { param: limit.size, reached: limit.size < top.size(), frame })
        };
        let mut lines = HashSet::new();
        report.limits = top.limits.iter().filter_map(locate).collect();
        report.limits.retain(|limit| lines.insert((limit.frame.file.clone(), limit.frame.line)));
        for LimitReport { param, frame, .. } in report.limits.iter().filter(|limit| !limit.reached)
        {
            let (variable, size) = (&self.spelling.variable, text::count(*param));
            report.notes.extend(frame.repository_file.as_ref().map(|_| {
                format!(
                    "{}:{} has a limit near {variable} = {size}, which was not reached, so the \
                     verdict says nothing of what happens past it",
                    frame.file, frame.line
                )
            }));
        }
    }
}
