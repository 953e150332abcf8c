//! The `*.water.ron` format.

use std::{fs::File, io::Read, path::Path};

use ron::{extensions::Extensions, ser::PrettyConfig};
use serde::Deserialize;

use super::{SettingError, Water, limits::MAX_PRESET_BYTES, stored::VERSION};
use crate::checked::unchecked;

/// How much of a file to read: enough to tell that it is too large.
pub(super) const READ_LIMIT: u64 = MAX_PRESET_BYTES as u64 + 1;

/// Why a preset was refused.
#[derive(thiserror::Error, Debug)]
#[non_exhaustive]
pub enum PresetError {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is over [`MAX_PRESET_BYTES`].
    #[error("the file is larger than the limit of {MAX_PRESET_BYTES} bytes")]
    TooLarge,
    /// The file is not UTF-8.
    #[error("the file is not UTF-8 text: {0}")]
    Encoding(#[from] std::str::Utf8Error),
    /// The file has nothing in it but white space and comments.
    #[error("the file is empty: a preset is at least `()`")]
    Empty,
    /// The file's lines end in a carriage return alone, so its first comment runs on to its end.
    #[error("the file's line ends are carriage returns (CR) alone: save it with LF or CRLF")]
    LineEnds,
    /// The file has a control character, as text that was copied from a terminal may.
    #[error("line {line} has the control character {character:?}: save it as plain text")]
    ControlCharacter {
        /// Counted from 1.
        line: usize,
        /// The first such.
        character: char,
    },
    /// The file is not RON, or has a field that no preset has. The message gives line and column.
    #[error(transparent)]
    Syntax(Box<ron::error::SpannedError>),
    /// The file is of a format that this release does not know.
    #[error(
        "the format `version` is {0}, but this release of bevy_swell reads versions 1 to {VERSION}"
    )]
    Version(u32),
    /// A setting is outside its range.
    #[error(transparent)]
    Setting(#[from] SettingError),
}

/// Read alone after a failure, so that a newer file is refused for its version and not for a new field.
#[derive(Deserialize)]
#[serde(rename = "Water")]
struct Header {
    #[serde(default = "first_version")]
    version: u32,
}

fn first_version() -> u32 {
    1
}

impl Water {
    /// Reads and checks the contents of a `*.water.ron` file. An omitted field takes its default.
    ///
    /// ```
    /// # use bevy_swell::prelude::*;
    /// let water = Water::from_preset("(version: 1, waves: [(wavelength: 12, amplitude: 0.3)])")?;
    /// assert_eq!(water.waves[0].wavelength, 12.0);
    /// # Ok::<_, bevy_swell::PresetError>(())
    /// ```
    pub fn from_preset(contents: impl AsRef<[u8]>) -> Result<Self, PresetError> {
        let bytes = contents.as_ref();
        if bytes.len() > MAX_PRESET_BYTES {
            return Err(PresetError::TooLarge);
        }
        let text = str::from_utf8(bytes)?.trim_start_matches('\u{feff}');
        let water: Self = parse(text).map_err(|error| match parse(text) {
            Ok(Header { version }) if !(1..=VERSION).contains(&version) => {
                PresetError::Version(version)
            }
            Ok(_) => error,
            Err(syntax) => hidden_cause(text).unwrap_or(syntax),
        })?;
        water.validate()?;
        Ok(water)
    }

    /// The contents of a `*.water.ron` file that reads back as this. Settings that could not are refused.
    pub fn to_preset(&self) -> Result<String, PresetError> {
        self.validate()?;
        // A wave or a river's point to a line, but a line to a height would treble the file.
        let heights = if let super::Bed::Heights(map) = &self.bed {
            map.points().element_product() as usize
        } else {
            0
        };
        if heights * "0.0,".len() > MAX_PRESET_BYTES {
            return Err(PresetError::TooLarge);
        }
        let layout = PrettyConfig::new().depth_limit(3).compact_arrays(heights > 0).new_line("\n");
        let text = options().to_string_pretty(self, layout).map_err(std::io::Error::other)? + "\n";
        if text.len() > MAX_PRESET_BYTES { Err(PresetError::TooLarge) } else { Ok(text) }
    }

    /// Reads a preset from disk at once, for tools and servers that have no asset server.
    pub fn from_preset_file(path: impl AsRef<Path>) -> Result<Self, PresetError> {
        let mut bytes = Vec::new();
        File::open(path)?.take(READ_LIMIT).read_to_end(&mut bytes)?;
        Self::from_preset(bytes)
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, PresetError> {
    unchecked(|| options().from_str(text)).0.map_err(|error| PresetError::Syntax(Box::new(error)))
}

/// What is wrong with text that is not RON, if an editor would not show it.
fn hidden_cause(text: &str) -> Option<PresetError> {
    let control = |(line, text): (usize, &str)| {
        let character = text.chars().find(|it| it.is_control() && !it.is_whitespace())?;
        Some(PresetError::ControlCharacter { line, character })
    };
    if text.lines().any(|line| line.trim_end().contains('\r')) {
        Some(PresetError::LineEnds)
    } else if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with("//")) {
        Some(PresetError::Empty)
    } else {
        (1..).zip(text.lines()).find_map(control)
    }
}

fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}
