//! A check that runs on threads of its own, and gets its tiles from the thread that has OpenGL.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Instant;

use glam::DVec3;

use super::error::WorldError;
use super::streamer::Streamer;
use crate::background::{Background, lower_priority};
use crate::error::Failure;
use crate::explore::check::{Cancelled, CheckProgress, CheckRequest, Errand, Host, Report, check};
use crate::geometry::{Bounds, Pose};
use crate::options::Options;
use crate::play::{Game, Scene, TileSupply};
use crate::settings::Settings;

/// The zones that the check needs tiles for, and where to send the scene that has them.
type TileRequest = (Vec<Bounds>, Sender<Arc<Scene>>);

/// What the check's threads send.
enum Message {
    Tiles(TileRequest),
    Progress(CheckProgress),
    Preview(Box<Report>),
    Done(Box<Report>),
}

impl Host for Sender<Message> {
    fn scene_with(&mut self, zones: &[Bounds]) -> Result<Arc<Scene>, Cancelled> {
        let (reply, scene) = channel();
        self.send(Message::Tiles((zones.into(), reply))).map_err(|_| Cancelled)?;
        scene.recv().map_err(|_| Cancelled)
    }

    fn hear(&mut self, progress: CheckProgress) -> Result<(), Cancelled> {
        self.send(Message::Progress(progress)).map_err(|_| Cancelled)
    }
}

/// A check in progress. Dropping this value cancels the check.
pub struct Checking {
    pub tiles: Streamer,
    /// The report so far: first the findings that need no search, and then the verdict.
    pub preview: Option<Report>,
    pub progress: CheckProgress,
    check: Background<Message>,
    request: Option<TileRequest>,
    /// What `begin` was given, in case the check must begin again with smaller cells.
    orders: (Options, Errand, bool),
    /// The KRUG_W with which the check has begun again, and the ticks that were played before.
    second_try: Option<(u32, u64)>,
}

impl Checking {
    /// Begins a check with the settings of `tiles`, from the start that `options` ask for. With
    /// `in_background`, its threads have the lowest priority.
    pub fn begin(
        tiles: Streamer,
        options: Options,
        errand: Errand,
        in_background: bool,
    ) -> Result<Self, Failure> {
        let scene = tiles.share();
        let start = Pose { feet: DVec3::ZERO, yaw: 0.0 };
        let first = Game::new(&scene, &scene.settings, start).map_err(WorldError::from)?;
        let threads = rayon::ThreadPoolBuilder::new()
            .start_handler(move |_| _ = in_background.then(lower_priority))
            .build()
            .map_err(|error| Failure::about("the check's threads", error))?;
        let orders = (options.clone(), errand.clone(), in_background);
        let check = Background::on_thread(move |sender, _| {
            let request = CheckRequest { scene, first, options, errand };
            let preview = |report| _ = sender.send(Message::Preview(Box::new(report)));
            let report = threads.install(|| check(request, sender.clone(), preview));
            _ = report.map(|report| sender.send(Message::Done(Box::new(report))));
        });
        Ok(Self {
            tiles,
            preview: None,
            check,
            request: None,
            progress: CheckProgress::default(),
            orders,
            second_try: None,
        })
    }

    fn begin_again(&mut self, krug_w: u32, ticks: u64) -> Result<(), Failure> {
        let (options, errand, in_background) = self.orders.clone();
        let tiles = self.tiles.fork(Settings { krug_w, ..self.tiles.scene().settings }.fitted())?;
        let options = Options { krug_w: Some(krug_w), ..options };
        *self = Self::begin(tiles, options, errand, in_background)?;
        self.second_try = Some((krug_w, ticks));
        Ok(())
    }

    /// Tells the routes of a second try which KRUG_W they need.
    fn stamped(&self, mut report: Report) -> Report {
        let Some((krug_w, ticks)) = self.second_try else { return report };
        let findings = report.findings.iter_mut().chain(&mut report.notes);
        let proof = report.proof.iter_mut().map(|proof| &mut proof.0);
        findings.flat_map(|it| &mut it.replay).chain(proof).for_each(|it| it.krug_w = Some(krug_w));
        Report { ticks: report.ticks + ticks, ..report }
    }

    /// Captures the tiles that the check asks for until `deadline`, and returns the report once there is
    /// one. While no tile is asked for, this waits until `patience`, or until there is a new preview.
    pub fn serve(
        &mut self,
        deadline: Instant,
        patience: Instant,
    ) -> Result<Option<Report>, Failure> {
        loop {
            if let Some((zones, reply)) = &self.request {
                if !self.tiles.supply_until(zones, deadline)? {
                    return Ok(None);
                }
                _ = reply.send(self.tiles.share());
                self.request = None;
            }
            let wait = patience.saturating_duration_since(Instant::now());
            match self.check.results.recv_timeout(wait) {
                Ok(Message::Tiles(request)) => self.request = Some(request),
                Ok(Message::Progress(progress)) => self.progress = progress,
                Ok(Message::Preview(report)) => {
                    self.preview = Some(self.stamped(*report));
                    return Ok(None);
                }
                Ok(Message::Done(report)) => match report.wanted_krug_w {
                    Some(krug_w) => self.begin_again(krug_w, report.ticks)?,
                    None => return Ok(Some(self.stamped(*report))),
                },
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Failure::about(
                        &self.tiles.scene().stage.level.name,
                        "the check broke off",
                    ));
                }
            }
        }
    }
}
