//! Messages over the scene. A notice goes by itself. An alert stays until its cause is mended or it is
//! dismissed.

use std::fmt::Display;
use std::time::{Duration, Instant};

use super::command::Command;
use super::output;

/// A notice stays for this long, plus `READING_TIME` for each character.
const NOTICE_TIME: Duration = Duration::from_secs(3);
const READING_TIME: Duration = Duration::from_millis(40);

/// What an alert is about. A new one takes the place of the last on its topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Opening,
    /// The first level failed, and the café is shown in its place.
    Launch,
    Refusal,
    Output,
    Drawing,
    Preferences,
    Start,
    /// What was chosen or remembered for the level. This is not shown as a fault.
    Chosen,
}

pub struct Alert {
    pub topic: Topic,
    pub text: String,
    /// A button's name, and what it does.
    pub remedy: Option<(&'static str, Command)>,
}

#[derive(Default)]
pub struct Messages {
    pub alerts: Vec<Alert>,
    /// The notice, with the time at which it goes.
    notice: Option<(String, Instant)>,
}

impl Messages {
    pub fn notify(&mut self, notice: impl Into<String>) {
        let notice = notice.into();
        let until = Instant::now() + NOTICE_TIME + READING_TIME * notice.len().min(200) as u32;
        self.notice = Some((notice, until));
    }

    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().filter(|notice| Instant::now() < notice.1).map(|notice| &*notice.0)
    }

    pub fn alert(&mut self, topic: Topic, text: impl Display) -> &mut Alert {
        self.dismiss(topic);
        self.alerts.push_mut(Alert { topic, text: output::harmless(text), remedy: None })
    }

    /// An alert that the terminal gets too.
    pub fn error(&mut self, topic: Topic, text: impl Display) -> &mut Alert {
        output::note(format_args!("error: {text}"));
        self.alert(topic, text)
    }

    /// Like `error`, for a failure that repeats in every frame. It is reported once.
    pub fn error_once(&mut self, topic: Topic, text: impl Display) {
        if !self.alerts.iter().any(|alert| alert.topic == topic) {
            self.error(topic, text);
        }
    }

    pub fn warning(&mut self, topic: Topic, text: impl Display) -> &mut Alert {
        output::note(format_args!("warning: {text}"));
        self.alert(topic, text)
    }

    pub fn dismiss(&mut self, topic: Topic) {
        self.alerts.retain(|alert| alert.topic != topic);
    }
}
