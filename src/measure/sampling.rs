//! Sampling the stacks of a counted rung.

use std::time::Instant;

use super::counting::Company;
use super::runner::Runner;
use crate::evidence::Site;
use crate::harness::Sample;
use crate::harness::protocol::Request;
use crate::support::error::Result;

pub trait Sampler {
    /// The samples of the last call. If the run fails there are none.
    fn sample(&self, watch: &Watch) -> Result<Vec<Sample>>;
}

/// One sample is wanted for each `stride` of the work of these sites.
#[derive(Debug, Clone)]
pub struct Watch {
    pub size: u64,
    pub calls: u64,
    pub sites: Vec<Site>,
    pub stride: u64,
    pub deadline: Option<Instant>,
}

impl Sampler for Runner<'_> {
    fn sample(&self, watch: &Watch) -> Result<Vec<Sample>> {
        let mut sites: Vec<_> = watch.sites.iter().map(|site| site.0).collect();
        sites.sort_unstable();
        let Watch { size, calls, stride, deadline, .. } = *watch;
        let request = Request { least_calls: calls, watch: sites, stride, ..self.request(size) };
        let answer = self.run_counted(request, Company::Timer, deadline)?.ok();
        Ok(answer.and_then(|mut answer| answer.records.pop()).unwrap_or_default().samples)
    }
}
