//! What the window is asked to do when it opens.

use std::path::{Path, PathBuf};

use super::camera::Person;
use crate::error::Failure;
use crate::options::Options;
use crate::play::route::Route;

#[derive(Clone, Default)]
pub struct Launch {
    pub options: Options,
    /// A route to play.
    pub route: Option<RouteFile>,
    pub trace: Option<PathBuf>,
    pub record: Option<PathBuf>,
    pub present: bool,
    /// Nobody reads a terminal, so the café takes the place of a level that fails, and shows why.
    pub keeps_open: bool,
    pub person: Option<Person>,
    /// From side to side, in degrees.
    pub field_of_view: Option<f64>,
    /// Where the preferences are kept. With none, nothing is remembered.
    pub preferences: Option<PathBuf>,
}

#[derive(Clone)]
pub struct RouteFile {
    pub path: PathBuf,
    pub route: Route,
}

impl RouteFile {
    pub const EXTENSION: &str = "route";

    /// Whether a file has a route's extension, or begins as a recording does. Parsing would not tell,
    /// because a point cloud with three numbers a line also parses as a route.
    pub fn is_one(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Self::EXTENSION))
            || super::output::begins_with(path, Route::SIGNATURE)
    }

    pub fn load(path: &Path) -> Result<Self, Failure> {
        Ok(Self { path: path.into(), route: Route::load(path)? })
    }

    /// Adds the file's name to a failure that is about one of its lines.
    pub fn blame(&self, failure: Failure) -> Failure {
        match failure {
            Failure::InRoute(refusal) => Failure::about(self.path.display(), refusal),
            other => other,
        }
    }

    /// The options under which `zwalk walk` would play the route.
    pub fn options(&self, flags: &Options) -> Result<Options, Failure> {
        Ok(self.route.options(flags).map_err(|fault| fault.in_file(self.path.display()))?)
    }
}
