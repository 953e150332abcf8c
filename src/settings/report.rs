//! Says what was refused, once.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::SettingError;

/// A body's settings, transform or bed were refused. It is also logged, once.
///
/// The body stays as it last was. One that was never valid is not drawn and answers no query.
#[derive(Message, thiserror::Error, Clone, Debug, PartialEq, Eq)]
#[error("water {entity}: {cause}")]
#[non_exhaustive]
pub struct WaterError {
    /// The entity with the [`Water`](crate::Water), the modifier, the wave layer or the mesh of a [`Seabed`](crate::Seabed).
    pub entity: Entity,
    /// What was wrong.
    pub cause: SettingError,
}

/// Logs an error, with its entity's name, and sends it as a message.
#[derive(SystemParam)]
pub(crate) struct Reporter<'w, 's, E: Message> {
    errors: MessageWriter<'w, E>,
    names: Query<'w, 's, &'static Name>,
}

impl<E: Message + std::error::Error> Reporter<'_, '_, E> {
    pub fn report(&mut self, entity: Entity, error: E) {
        match self.names.get(entity) {
            Ok(name) => error!("{name}: {error}"),
            Err(_) => error!("{error}"),
        }
        self.errors.write(error);
    }
}

impl Reporter<'_, '_, WaterError> {
    /// As [`accept`](Self::accept) for a transform. One that moves with a NaN in it has another bad value in every frame.
    pub fn accept_moving<T>(
        &mut self,
        entity: Entity,
        result: Result<T, SettingError>,
        last: &mut Option<SettingError>,
    ) -> Option<T> {
        let result = result.map_err(|cause| {
            last.clone().filter(|last| last.field == cause.field).unwrap_or(cause)
        });
        self.accept(entity, result, last)
    }

    /// Reports an error unless it is the same as the `last`, so that it is not reported in every frame.
    pub fn accept<T>(
        &mut self,
        entity: Entity,
        result: Result<T, SettingError>,
        last: &mut Option<SettingError>,
    ) -> Option<T> {
        if let Err(cause) = &result
            && last.as_ref() != Some(cause)
        {
            self.report(entity, WaterError { entity, cause: cause.clone() });
        }
        *last = result.as_ref().err().cloned();
        result.ok()
    }
}
