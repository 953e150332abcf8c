//! How a setting is refused.

use std::{
    fmt::{Debug, Display},
    ops::RangeInclusive,
};

/// A setting that is outside its range.
#[derive(thiserror::Error, Clone, Debug, PartialEq, Eq)]
#[error("`{field}` is {value}, but must be {allowed}")]
pub struct SettingError {
    /// The path of the setting, such as `waves[2].wavelength`.
    pub field: String,
    /// The value that was refused.
    pub value: String,
    /// What would be accepted.
    pub allowed: String,
}

impl SettingError {
    pub(crate) fn new(field: impl Display, value: impl Display, allowed: impl Display) -> Self {
        Self { field: field.to_string(), value: value.to_string(), allowed: allowed.to_string() }
    }

    pub(crate) fn within(self, parent: impl Display) -> Self {
        Self { field: format!("{parent}.{}", self.field), ..self }
    }
}

/// NaN is in no range.
pub(crate) fn check<T: PartialOrd + Debug + Display>(
    field: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingError> {
    if range.contains(&value) {
        return Ok(());
    }
    // `Debug` writes a huge float with an exponent, and `Display` with all its zeros.
    let allowed = format_args!("from {} to {}", range.start(), range.end());
    Err(SettingError::new(field, format_args!("{value:?}"), allowed))
}
