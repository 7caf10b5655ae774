//! The dialog that chooses a file. It is drawn with egui, so that it needs no desktop services.

use std::path::{Path, PathBuf};

use egui::{Button, Context, Key, RichText, Ui};

use super::style::{ERROR, from_right};
use crate::app::launch::RouteFile;
use crate::formats::format_by_extension;
use crate::render::palette;
use crate::text;

/// The size of the lists in points, if the window has room.
const SIZE: egui::Vec2 = egui::vec2(640.0, 300.0);
const PLACES_WIDTH: f32 = 170.0;
const FAULT_HEIGHT: f32 = 34.0;
/// The room in points that the dialog needs around its lists.
const MARGINS: egui::Vec2 = egui::vec2(48.0, 160.0);

/// What to do about a file that must be exported first.
pub fn export_advice(path: &Path) -> Option<String> {
    crate::formats::export_advice(path).map(|advice| format!("{}: {advice}", name_of(path)))
}

pub enum Choice {
    /// `None` opens the café.
    Open(Option<PathBuf>),
    Cancel,
}

struct FolderEntry {
    is_file: bool,
    lowercase: String,
    path: PathBuf,
}

#[derive(Default)]
pub struct Chooser {
    folder: PathBuf,
    /// The subfolders, and then the files that zwalk opens.
    entries: Vec<FolderEntry>,
    /// A path, or a part of a name in the folder.
    typed: String,
    /// An index into the entries that match `typed`.
    selected: Option<usize>,
    fault: Option<String>,
    places: Vec<(String, PathBuf)>,
    /// egui shows a new dialog a frame late. Until this is true, typed text must be collected by hand.
    takes_keys: bool,
}

impl Chooser {
    pub fn beside(file: Option<&Path>) -> Self {
        let here = std::env::current_dir().ok();
        let named = [("Current folder", here.clone()), ("Home", dirs::home_dir())];
        let named = named.into_iter().filter_map(|(name, path)| Some((name.into(), path?)));
        let drives = ('A'..='Z').filter(|_| cfg!(windows)).map(|drive| format!("{drive}:\\"));
        let drives = drives.map(|root| (root.clone(), PathBuf::from(root)));
        let places = named.chain(drives.filter(|drive| drive.1.is_dir())).collect();
        let mut chooser = Self { places, ..Self::default() };
        let folder = file.and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.into()));
        chooser.enter(
            folder.filter(|folder: &PathBuf| folder.is_dir()).or(here).unwrap_or("/".into()),
        );
        chooser
    }

    pub fn show(&mut self, context: &Context, recent: &[String]) -> Option<Choice> {
        let size =
            SIZE.min(context.content_rect().size() - MARGINS).max(egui::Vec2::splat(PLACES_WIDTH));
        let dialog = egui::Modal::new(egui::Id::unique("chooser")).show(context, |ui| {
            ui.set_width(size.x);
            let mut choice = None;
            ui.horizontal(|ui| {
                ui.heading("Open a level or a route");
                from_right(ui, |ui| {
                    choice = ui.button("Cancel").clicked().then_some(Choice::Cancel)
                });
            });
            let mut picked = self.show_field(ui);
            ui.separator();
            ui.horizontal_top(|ui| {
                ui.set_height(size.y);
                ui.vertical(|ui| {
                    ui.set_width(PLACES_WIDTH);
                    if row(ui, "The café".into(), false).clicked() {
                        choice = Some(Choice::Open(None));
                    }
                    picked = self.show_places(ui, recent).or(picked.take());
                });
                ui.separator();
                ui.vertical(|ui| picked = self.show_entries(ui).or(picked.take()));
            });
            // Room for a fault is always kept, so that the dialog does not move when one appears.
            ui.scope(|ui| {
                ui.set_min_height(FAULT_HEIGHT);
                self.fault.iter().for_each(|fault| _ = ui.colored_label(ERROR, fault));
            });
            choice.or_else(|| self.choose(picked?))
        });
        let is_closed = dialog.should_close();
        dialog.inner.or(is_closed.then_some(Choice::Cancel))
    }

    /// Returns the path that Enter stands for.
    fn show_field(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        let before = self.typed.clone();
        if !self.takes_keys {
            let events = ui.input(|input| input.events.clone()).into_iter();
            self.typed.extend(events.filter_map(|event| match event {
                egui::Event::Text(text) | egui::Event::Paste(text) => Some(text),
                _ => None,
            }));
        }
        let field = egui::TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY);
        let field = ui.add(
            field.return_key(None).hint_text("Type a path, or a part of a name, and press Enter"),
        );
        field.request_focus();
        self.takes_keys = field.has_focus() && !ui.is_sizing_pass();
        if self.typed != before {
            self.selected = (!self.typed.is_empty()).then_some(0);
            self.fault = None;
        }
        let pressed = |key| ui.input(|input| input.num_presses(key));
        let (down, up) = (pressed(Key::ArrowDown), pressed(Key::ArrowUp));
        if down + up > 0 {
            let next =
                self.selected.map_or(down.saturating_sub(1), |at| (at + down).saturating_sub(up));
            self.selected = Some(next.min(self.matching().len().saturating_sub(1)));
        }
        let typed = Some(self.typed_path()).filter(|_| !self.typed.trim().is_empty());
        let is_exact = typed.as_ref().is_some_and(|path| path.exists()) && self.selected == Some(0);
        let selected = self.selected.and_then(|at| Some(self.matching().get(at)?.path.clone()));
        selected.filter(|_| !is_exact).or(typed).filter(|_| pressed(Key::Enter) > 0)
    }

    fn show_places(&self, ui: &mut Ui, recent: &[String]) -> Option<PathBuf> {
        let mut picked = None;
        egui::ScrollArea::vertical().id_salt("places").auto_shrink(false).show(ui, |ui| {
            for (name, path) in &self.places {
                picked =
                    picked.take().or(row(ui, name.into(), false).clicked().then(|| path.clone()));
            }
            if !recent.is_empty() {
                ui.add_space(6.0);
                ui.weak("Recent");
            }
            for path in recent {
                let row = row(ui, name_of(Path::new(path)).into(), false).on_hover_text(path);
                picked = picked.take().or(row.clicked().then(|| path.into()));
            }
        });
        picked
    }

    fn show_entries(&self, ui: &mut Ui) -> Option<PathBuf> {
        let mut picked = None;
        ui.horizontal(|ui| {
            let up = ui.add_enabled(self.folder.parent().is_some(), Button::new("Up"));
            picked = self.folder.parent().filter(|_| up.clicked()).map(PathBuf::from);
            ui.add(egui::Label::new(self.folder.display().to_string()).truncate());
        });
        let (entries, height) = (self.matching(), ui.spacing().interact_size.y);
        if entries.is_empty() && self.typed.is_empty() {
            ui.weak("There are no levels or routes in this folder.");
        }
        let mut list = egui::ScrollArea::vertical().id_salt(&self.folder).auto_shrink(false);
        let was_moved =
            ui.input(|it| it.key_pressed(Key::ArrowDown) || it.key_pressed(Key::ArrowUp));
        if let Some(at) = self.selected.filter(|_| was_moved) {
            let middle =
                at as f32 * (height + ui.spacing().item_spacing.y) - ui.available_height() / 2.0;
            list = list.vertical_scroll_offset(middle.max(0.0));
        }
        list.show_rows(ui, height, entries.len(), |ui, rows| {
            for (at, entry) in rows.clone().zip(&entries[rows]) {
                let name = if entry.is_file {
                    RichText::new(name_of(&entry.path))
                } else {
                    RichText::new(name_of(&entry.path) + "/").color(palette::FLOOR)
                };
                let name = if export_advice(&entry.path).is_some() { name.weak() } else { name };
                if row(ui, name, self.selected == Some(at)).clicked() {
                    picked = Some(entry.path.clone());
                }
            }
        });
        picked
    }

    fn matching(&self) -> Vec<&FolderEntry> {
        let wanted = self.typed.trim().to_lowercase();
        self.entries.iter().filter(|entry| entry.lowercase.contains(&wanted)).collect()
    }

    fn typed_path(&self) -> PathBuf {
        let typed = Path::new(text::unquoted(&self.typed).trim_matches('\''));
        let at_home =
            typed.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        at_home.unwrap_or_else(|| self.folder.join(typed))
    }

    /// Goes into a folder, or chooses a file.
    fn choose(&mut self, path: PathBuf) -> Option<Choice> {
        match path.metadata() {
            Ok(about) if about.is_dir() => self.enter(path),
            Ok(_) if export_advice(&path).is_some() => self.fault = export_advice(&path),
            Ok(_) => return Some(Choice::Open(Some(path))),
            Err(error) => self.fault = Some(format!("{}: {error}", path.display())),
        }
        None
    }

    fn enter(&mut self, folder: PathBuf) {
        let goes_up = folder.components().any(|part| part == std::path::Component::ParentDir);
        let folder = folder.canonicalize().ok().filter(|_| goes_up).unwrap_or(folder);
        let listing = match folder.read_dir() {
            Ok(listing) => listing,
            Err(error) => return self.fault = Some(format!("{}: {error}", folder.display())),
        };
        let entries = listing.flatten().map(|entry| entry.path()).filter_map(|path| {
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let opens =
                format_by_extension(&extension).is_some() || extension == RouteFile::EXTENSION;
            let (is_file, lowercase) = (!path.is_dir(), name_of(&path).to_lowercase());
            let is_listed = (opens || !is_file || export_advice(&path).is_some())
                && !lowercase.starts_with('.');
            is_listed.then_some(FolderEntry { is_file, lowercase, path })
        });
        self.entries = entries.collect();
        self.entries.sort_by(|a, b| {
            a.is_file
                .cmp(&b.is_file)
                .then_with(|| alphanumeric_sort::compare_str(&a.lowercase, &b.lowercase))
        });
        self.folder = folder;
        self.typed.clear();
        self.selected = None;
        self.fault = None;
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn row(ui: &mut Ui, name: RichText, is_selected: bool) -> egui::Response {
    let button = Button::selectable(is_selected, name).truncate().right_text("");
    ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_are_sorted_by_value() {
        let names = ["2.obj", "10.obj", "e1.map", "e1m2.map", "e1m10.map", "e10m1.map", "é.glb"];
        let folder = tempfile::tempdir().unwrap();
        names.iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
        let chooser = Chooser::beside(Some(&folder.path().join("2.obj")));
        assert_eq!(Vec::from_iter(chooser.entries.iter().map(|entry| &entry.lowercase)), names);
    }
}
