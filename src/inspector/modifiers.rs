//! The tab for local changes to the water: modifiers, and the game's own waves.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui::{self, Ui};

use super::{
    shape,
    widgets::{button, log_slider, row, section, slider, slider_row},
};
use crate::{Vortex, WaterModifier, WaterShape, body::Body, limits};

/// Which modifier is being edited, and what the next click on the water does.
#[derive(Resource, Default)]
pub(super) struct ModifierTool {
    pub picked: Option<Entity>,
    pub pending: Option<Pending>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pending {
    /// One of [`KINDS`].
    Add(usize),
    Move(Entity),
}

/// Each with a modifier of some radius.
const KINDS: [(&str, fn(f32) -> WaterModifier); 5] = [
    ("Calm", |radius| WaterModifier::calm(2.0 * radius)),
    ("Mound", |radius| WaterModifier::mound(radius, radius / 5.0)),
    ("Whirlpool", |radius| WaterModifier::whirlpool(radius, radius / 5.0)),
    ("Current", |radius| WaterModifier::current(radius, Vec2::X * 2.0)),
    ("Foam", |radius| WaterModifier::foam(radius / 2.0)),
];

impl ModifierTool {
    /// Carries out what is pending at a point of the surface, which is so many metres from the camera.
    pub fn click(&mut self, commands: &mut Commands, point: Vec3, distance: f32) {
        match self.pending.take() {
            Some(Pending::Add(kind)) => {
                let (name, modifier) = KINDS[kind];
                let radius = (0.3 * distance).clamp(1.0, 100.0).round();
                self.picked = Some(
                    commands
                        .spawn((
                            Name::new(name),
                            modifier(radius),
                            Transform::from_translation(point),
                        ))
                        .id(),
                );
            }
            Some(Pending::Move(entity)) => {
                commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
                    let parent = entity
                        .get::<ChildOf>()
                        .and_then(|it| entity.world().get::<GlobalTransform>(it.parent()));
                    let point = parent
                        .map_or(point, |parent| parent.affine().inverse().transform_point3(point));
                    entity
                        .get_mut::<Transform>()
                        .into_iter()
                        .for_each(|mut it| it.translation = point);
                });
            }
            None => {}
        }
    }
}

#[derive(SystemParam)]
pub(super) struct ModifierTab<'w, 's> {
    all: Query<'w, 's, (NameOrEntity, &'static WaterModifier)>,
    tool: ResMut<'w, ModifierTool>,
    commands: Commands<'w, 's>,
}

impl ModifierTab<'_, '_> {
    pub fn ui(&mut self, ui: &mut Ui, body: Option<&Body>) {
        ui.horizontal_wrapped(|ui| {
            ui.label("Add");
            for (kind, (name, _)) in KINDS.iter().enumerate() {
                toggle(ui, &mut self.tool.pending, Pending::Add(kind), name);
            }
        });
        let mut all: Vec<_> = self.all.iter().collect();
        all.sort_by_key(|(name, _)| name.entity.index_u32());
        let mut current =
            all.iter().position(|(name, _)| Some(name.entity) == self.tool.picked).unwrap_or(0);
        if !all.is_empty() {
            ui.horizontal(|ui| {
                egui::ComboBox::from_id_salt("modifier").show_index(
                    ui,
                    &mut current,
                    all.len(),
                    |i| all[i].0.to_string(),
                );
                toggle(ui, &mut self.tool.pending, Pending::Move(all[current].0.entity), "Move");
                if button(ui, "Remove", "Takes the modifier off its entity") {
                    self.commands.entity(all[current].0.entity).try_remove::<WaterModifier>();
                }
            });
            let ((name, modifier), mut edited) = (&all[current], all[current].1.clone());
            self.tool.picked = Some(name.entity);
            edit(ui, &mut edited);
            // A NaN differs from itself, and must not count as an edit in every frame.
            if edited != **modifier && format!("{edited:?}") != format!("{modifier:?}") {
                self.commands.entity(name.entity).try_insert(edited);
            }
        }
        for name in body.into_iter().flat_map(Body::custom_wave_names) {
            ui.weak(format!("The game adds the wave {}", ShortName(name)));
        }
    }
}

fn toggle(ui: &mut Ui, pending: &mut Option<Pending>, action: Pending, label: &str) {
    let is_on = *pending == Some(action);
    if ui.selectable_label(is_on, label).on_hover_text("Then click on the water").clicked() {
        *pending = (!is_on).then_some(action);
    }
}

fn edit(ui: &mut Ui, modifier: &mut WaterModifier) {
    if let Err(error) = modifier.validate() {
        ui.colored_label(ui.visuals().error_fg_color, error.to_string());
    }
    let WaterModifier { shape, feather, waves, height, current, foam, vortex, blend_time } =
        modifier;
    section(ui, "Area", |ui| {
        row(ui, "Outline", "Its outer edge", |ui| shape::bounded_outline(ui, shape));
        shape::size(ui, shape);
        slider_row(
            ui,
            "Feather",
            "From the edge in to its full effect",
            log_slider(feather, limits::FEATHER, " m"),
        );
        slider_row(
            ui,
            "Blend time",
            "How long an edit takes to ease in",
            log_slider(blend_time, limits::BLEND_TIME, " s"),
        );
    });
    if let WaterShape::Polygon { outline, holes } = shape {
        shape::polygon(ui, outline, holes);
    }
    section(ui, "Effect", |ui| {
        slider_row(
            ui,
            "Waves",
            "Multiplies the sea, placed waves and surf",
            slider(waves, limits::WAVE_SCALE, " ×"),
        );
        slider_row(ui, "Height", "Raises or lowers the water", slider(height, -10.0..=10.0, " m"));
        for (label, speed) in [("Current x", &mut current.x), ("Current z", &mut current.y)] {
            slider_row(ui, label, "Carries what floats", slider(speed, -10.0..=10.0, " m/s"));
        }
        slider_row(ui, "Foam", "Whitens the water", slider(foam, 0.0..=1.0, ""));
    });
    section(ui, "Vortex", |ui| {
        let Vortex { core_radius, depth, swirl, inflow } = vortex;
        slider_row(
            ui,
            "Core radius",
            "Where the water is fastest",
            log_slider(core_radius, limits::FEATHER, " m"),
        );
        slider_row(ui, "Funnel", "Its depth at the middle", slider(depth, 0.0..=20.0, " m"));
        slider_row(
            ui,
            "Swirl",
            "Positive is anticlockwise, seen from above",
            slider(swirl, -10.0..=10.0, " m/s"),
        );
        slider_row(ui, "Inflow", "Toward the middle", slider(inflow, -5.0..=5.0, " m/s"));
    });
}
