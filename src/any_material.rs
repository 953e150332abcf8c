//! A material whose type is known only to whoever chose it.

use bevy::{asset::UntypedAssetId, prelude::*};

#[derive(Clone, Debug)]
pub(crate) struct AnyMaterial {
    handle: UntypedHandle,
    insert: fn(&mut EntityCommands, UntypedHandle),
}

impl AnyMaterial {
    pub fn new<M: Material>(handle: Handle<M>) -> Self {
        Self {
            handle: handle.untyped(),
            insert: |entity, handle| _ = entity.insert(MeshMaterial3d(handle.typed::<M>())),
        }
    }

    pub fn id(&self) -> UntypedAssetId {
        self.handle.id()
    }

    /// Inserts the `MeshMaterial3d` of the material's own type.
    pub fn insert_on(&self, entity: &mut EntityCommands) {
        (self.insert)(entity, self.handle.clone());
    }
}
