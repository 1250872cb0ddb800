//! A ladder's measurements, saved, and played back as a measurer.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::evidence::{Measurement, Profile, Site};
use crate::ladder::Measurer;
use crate::model::Role;
use crate::report::Status;
use crate::support::error::Result;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    pub name: String,
    pub complexity: Option<String>,
    pub space: Option<String>,
    pub variables: Vec<(String, Role)>,
    /// They hold the right answer; see [`super::Truth`].
    pub tags: Vec<String>,
    /// As measured by default, and with `metric = "time"`.
    pub counted: Tape,
    pub timed: Tape,
}

/// Measurements by size. On disk, sites and edges are written once for all rungs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Tape(pub BTreeMap<u64, Measurement>);

#[derive(Serialize, Deserialize)]
struct Packed {
    sites: Vec<Site>,
    weights: Vec<u64>,
    /// Pairs of indices into the sites.
    edges: BTreeSet<(usize, usize)>,
    /// Each rung without its profiles, then the counts of the sites in its last and its first call.
    rungs: Vec<(Measurement, Vec<Vec<u64>>)>,
}

/// Changes the profile of the rung's last call, and then that of its first.
fn change_profiles(rung: &mut Measurement, change: &mut dyn FnMut(&Profile) -> Profile) {
    rung.counts.iter_mut().for_each(|counts| counts.profile = change(&counts.profile).into());
    rung.first_call.iter_mut().for_each(|first| change_profiles(first, change));
}

impl From<Tape> for Packed {
    fn from(tape: Tape) -> Self {
        let profiles =
            || tape.0.values().flat_map(|m| [m, m.first()]).filter_map(Measurement::profile);
        let sites = Vec::from_iter(
            profiles().flat_map(|p| p.sites.keys().copied()).collect::<BTreeSet<_>>(),
        );
        let index = |site| sites.partition_point(|&other| other < site);
        let edges =
            profiles().flat_map(|p| &p.edges).map(|&(from, to)| (index(from), index(to))).collect();
        let weights: HashMap<_, _> = profiles().flat_map(|p| &p.weights).collect();
        let weights = sites.iter().map(|site| weights.get(site).map_or(1, |&&w| w)).collect();
        let pack = |mut rung| {
            let mut columns = Vec::new();
            change_profiles(&mut rung, &mut |profile| {
                columns.push(
                    sites
                        .iter()
                        .map(|site| profile.sites.get(site).copied().unwrap_or(0))
                        .collect(),
                );
                Profile::default()
            });
            (rung, columns)
        };
        Self { edges, rungs: tape.0.into_values().map(pack).collect(), sites, weights }
    }
}

impl From<Packed> for Tape {
    fn from(Packed { sites, weights, edges, rungs }: Packed) -> Self {
        let unpack = |(mut rung, columns): (Measurement, Vec<Vec<u64>>)| {
            let mut columns = columns.into_iter();
            change_profiles(&mut rung, &mut |_| {
                let counts = columns.next().unwrap_or_default();
                let taken = edges.iter().filter(|&&(from, to)| counts[from] > 0 && counts[to] > 0);
                Profile {
                    weights: sites.iter().copied().zip(weights.iter().copied()).collect(),
                    edges: taken.map(|&(from, to)| (sites[from], sites[to])).collect(),
                    sites: sites
                        .iter()
                        .copied()
                        .zip(counts)
                        .filter(|(_, count)| *count > 0)
                        .collect(),
                }
            });
            (rung.size(), rung)
        };
        Self(rungs.into_iter().map(unpack).collect())
    }
}

/// Plays a tape. A size that it lacks goes to the `live` measurer and onto the tape or, without
/// one, is noted and stands as skipped.
pub struct Player<'a> {
    pub tape: &'a mut Tape,
    pub live: Option<&'a mut dyn Measurer>,
    pub missing: Vec<u64>,
    /// The hits that counting the sizes asked for would have taken.
    pub hits: u64,
}

impl Measurer for Player<'_> {
    fn measure(&mut self, size: u64) -> Result<Measurement> {
        if let Some(live) = self.live.as_mut().filter(|_| !self.tape.0.contains_key(&size)) {
            self.tape.0.insert(size, live.measure(size)?);
        }
        let Some(rung) = self.tape.0.get(&size) else {
            self.missing.push(size);
            return Ok(Measurement::stopped(size, Status::Skipped, None));
        };
        let aside = rung.counts.as_ref().map_or(0, |counts| counts.setup_hits + counts.drop_hits);
        self.hits += aside + rung.hits() + rung.first_call.as_ref().map_or(0, |first| first.hits());
        Ok(rung.clone())
    }
}
