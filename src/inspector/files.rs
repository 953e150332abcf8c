//! The tab that loads and saves presets.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use bevy_egui::egui::{self, Ui};

use super::widgets::button;
use crate::{PresetError, Water};

const EXTENSION: &str = ".water.ron";

#[derive(Default)]
pub(super) struct Files {
    /// The path as the user typed it.
    path: Option<String>,
    /// A folder, and the cached list of its presets and subfolders.
    listing: Option<(PathBuf, Vec<PathBuf>)>,
    /// An existing file that awaits the user's consent to overwrite it.
    to_overwrite: Option<PathBuf>,
    outcome: Option<Result<String, String>>,
}

impl Files {
    /// `name` is the body's name, from which a file name is suggested.
    pub fn ui(&mut self, ui: &mut Ui, name: &str, water: &mut Water) {
        let suggestion = || {
            let stem = name.trim_end_matches(EXTENSION).to_lowercase();
            let stem = stem.replace(|it: char| !it.is_alphanumeric(), "_");
            let folder = if Path::new("assets").is_dir() { "assets/" } else { "" };
            format!("{folder}{stem}{EXTENSION}")
        };
        let typed = self.path.get_or_insert_with(suggestion);
        let field = ui.add(egui::TextEdit::singleline(typed).desired_width(f32::INFINITY));
        if field.on_hover_text("From the folder that the game was started in").changed() {
            self.to_overwrite = None;
        }
        // Bevy finds the loader by the extension. A file manager copies a path with quotes.
        let bare = typed.trim().trim_matches('"');
        let is_whole = bare.ends_with(EXTENSION) || Path::new(bare).is_file();
        let completed = || format!("{}{EXTENSION}", bare.trim_end_matches(".ron"));
        let path = PathBuf::from(if is_whole { bare.into() } else { completed() });

        ui.horizontal(|ui| {
            if button(ui, "Load", "Replaces all of this body's settings. It can be undone") {
                let loaded = Water::from_preset_file(&path).map(|loaded| *water = loaded);
                self.report("Loaded", &path, loaded);
            }
            if button(ui, "Save", "Asks before it replaces a file") {
                match save(water, &path, false) {
                    Err(PresetError::Io(error)) if error.kind() == ErrorKind::AlreadyExists => {
                        (self.to_overwrite, self.outcome) = (Some(path.clone()), None);
                    }
                    saved => self.report("Saved", &path, saved),
                }
            }
        });
        if let Some(path) = self.to_overwrite.clone() {
            ui.colored_label(ui.visuals().warn_fg_color, format!("{} exists.", path.display()));
            ui.horizontal(|ui| {
                if ui.button("Overwrite").clicked() {
                    self.report("Saved", &path, save(water, &path, true));
                }
                self.to_overwrite.take_if(|_| ui.button("Cancel").clicked());
            });
        }
        match &self.outcome {
            Some(Ok(done)) => _ = ui.label(done),
            Some(Err(cause)) => _ = ui.colored_label(ui.visuals().error_fg_color, cause),
            None => {}
        }
        ui.separator();
        self.list(ui, &path);
    }

    fn report(&mut self, verb: &str, path: &Path, result: Result<(), PresetError>) {
        let outcome = result.map(|()| format!("{verb} {}", path.display()));
        self.outcome = Some(outcome.map_err(|error| format!("{}: {error}", path.display())));
        (self.to_overwrite, self.listing) = (None, None);
    }

    fn list(&mut self, ui: &mut Ui, path: &Path) {
        let folder = folder_of(path);
        let is_preset = |path: &Path| path.to_string_lossy().ends_with(EXTENSION);
        self.listing.take_if(|(listed, _)| listed != folder);
        let (_, presets) = self.listing.get_or_insert_with(|| {
            let entries =
                fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            let mut presets: Vec<_> = entries.filter(|it| it.is_dir() || is_preset(it)).collect();
            presets.sort();
            (folder.into(), presets)
        });
        for preset in presets {
            let (name, is_file) = (preset.file_name().unwrap_or_default(), is_preset(preset));
            let label = format!("{}{}", name.display(), if is_file { "" } else { "/" });
            if ui.selectable_label(preset == path, label).clicked() {
                let typed_name = path.file_name().unwrap_or_default();
                let picked = if is_file { preset.clone() } else { preset.join(typed_name) };
                (self.path, self.to_overwrite) = (Some(picked.display().to_string()), None);
            }
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Saves atomically, by writing a temporary file in the same folder and renaming it.
fn save(water: &Water, path: &Path, may_replace: bool) -> Result<(), PresetError> {
    let text = water.to_preset()?;
    // Writes through a symbolic link instead of replacing it.
    let path = &path.canonicalize().unwrap_or_else(|_| path.into());
    let mut file =
        tempfile::Builder::new().make_in(folder_of(path), |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    let renamed = if may_replace { file.persist(path) } else { file.persist_noclobber(path) };
    Ok(renamed.map(drop).map_err(|failure| failure.error)?)
}
