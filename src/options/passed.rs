//! The value of `--passed`: which of a mesh's triangles `--auto` made passable.
//!
//! It is written `CHECKSUM/DRAWN/HIDDEN`, as in `3fa9c2d1/120-131,400-411/12-23`. A door is often only
//! a piece of an object, so no list of names could say the same.

use std::fmt;
use std::ops::Range;

use crate::error::quoted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passed {
    /// The checksum of the mesh's triangles. The numbers mean nothing in a mesh that has been edited.
    pub checksum: u32,
    /// Runs of triangles that no longer block, in rising order. The hidden ones are not drawn either.
    pub drawn: Vec<Range<usize>>,
    pub hidden: Vec<Range<usize>>,
}

impl Passed {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let run = |text: &str| {
            let (first, last) = text.split_once('-')?;
            Some(first.parse().ok()?..last.parse::<usize>().ok()?.checked_add(1)?)
        };
        let runs = |list: Option<&str>| {
            let runs = list.unwrap_or_default().split_terminator(',').map(run);
            let ends = |runs: &Vec<Range<usize>>| {
                runs.iter().flat_map(|it| [it.start, it.end]).is_sorted()
            };
            runs.collect::<Option<_>>().filter(ends)
        };
        let mut parts = text.trim().splitn(3, '/');
        let checksum = parts.next().and_then(|it| u32::from_str_radix(it, 16).ok());
        match (checksum, runs(parts.next()), runs(parts.next())) {
            (Some(checksum), Some(drawn), Some(hidden)) => Ok(Self { checksum, drawn, hidden }),
            _ => Err(format!(
                "must be as zwalk wrote it, such as 3fa9c2d1/120-131,400-411, not {}",
                quoted(text)
            )),
        }
    }
}

impl fmt::Display for Passed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [drawn, hidden] = [&self.drawn, &self.hidden].map(|runs| {
            Vec::from_iter(runs.iter().map(|run| format!("{}-{}", run.start, run.end - 1)))
                .join(",")
        });
        out.write_str(format!("{:08x}/{drawn}/{hidden}", self.checksum).trim_end_matches('/'))
    }
}
