//! The hull tab: one floating body's waterline, stability, forces and curve of resistance.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::egui::{self, Color32, Ui};
use egui_plot::{Legend, Line, Points, VLine};

use super::{
    plots::{PLOT_COLOR, plot},
    widgets::{row, section, slider},
};
use crate::{
    AppendageForces, Buoyancy, HullForces, HullMotion, HullResistance, Hydrostatics,
    buoyancy::HullState, settings::limits::COEFFICIENT, waves::GRAVITY,
};

/// Seconds for which a drawing is kept. A hull of many parts takes milliseconds to make one.
const REFRESH: f64 = 0.2;

/// The points on the curve, and the Froude number that it reaches at least.
const SPEEDS: u8 = 48;
const FASTEST: f32 = 0.7;

#[derive(SystemParam)]
pub(super) struct HullTab<'w, 's> {
    hulls:
        Query<'w, 's, (NameOrEntity, &'static HullState, &'static HullMotion, &'static HullForces)>,
    appendages: Query<'w, 's, (NameOrEntity, &'static AppendageForces)>,
    children: Query<'w, 's, &'static Children>,
    picked: Local<'s, Option<Entity>>,
    /// With the time that it was made at.
    drawing: Local<'s, (f64, Option<Drawing>)>,
    commands: Commands<'w, 's>,
}

/// A hull at its present draft and tilt in flat water, with its centre of mass at the origin and no heading.
struct Drawing {
    statics: Hydrostatics,
    draft: f32,
    /// The metacentric heights for roll and for pitch.
    gm: Vec2,
    /// With its length along `x`.
    waterline: Vec<[Vec2; 2]>,
    centre_of_buoyancy: Vec2,
    resistance: Vec<(f32, HullResistance)>,
}

impl HullTab<'_, '_> {
    pub fn ui(&mut self, ui: &mut Ui, density: f32) {
        let mut hulls: Vec<_> = self.hulls.iter().collect();
        hulls.sort_by_key(|(name, ..)| (name.name.is_none(), name.entity.index_u32()));
        let mut current =
            hulls.iter().position(|(name, ..)| Some(name.entity) == *self.picked).unwrap_or(0);
        if hulls.is_empty() {
            ui.weak("Nothing has `Buoyancy`.");
            return;
        }
        egui::ComboBox::from_id_salt("hull")
            .show_index(ui, &mut current, hulls.len(), |i| hulls[i].0.to_string());
        let (name, state, motion, forces) = &hulls[current];
        let now = ui.input(|input| input.time);
        if self.picked.replace(name.entity) != Some(name.entity) || now - self.drawing.0 > REFRESH {
            *self.drawing = (now, forces.water.and_then(|_| Drawing::new(state, motion, density)));
        }
        match &self.drawing.1 {
            Some(drawing) => drawing.ui(ui, motion, state.contact.speed),
            None => _ = ui.weak("It is out of the water."),
        }

        section(ui, "Forces", |ui| {
            let mut force = |label: &str, force: Vec3| {
                let (level, up) = (force.xz().length() / 1e3, force.y / 1e3);
                row(ui, label, "", |ui| ui.label(format!("{up:+.2} kN up, {level:.2} kN level")));
            };
            force("Weight", motion.gravity * motion.mass);
            let mut rest = forces.force;
            for (name, part) in
                self.appendages.iter_many(self.children.iter_descendants(name.entity)).matched()
            {
                force(&name.to_string(), part.force);
                rest -= part.force;
            }
            force("Hull", rest);
        });
        let mut edited = state.settings;
        section(ui, "Coefficients", |ui| {
            let Buoyancy { drag, lift, added_mass, wave_damping, .. } = &mut edited;
            for (label, value) in [
                ("Drag", drag),
                ("Lift", lift),
                ("Added mass", added_mass),
                ("Wave damping", wave_damping),
            ] {
                row(ui, label, "Multiplies what the shape gives", |ui| {
                    ui.add(slider(value, COEFFICIENT, " ×"))
                });
            }
        });
        if edited != state.settings {
            self.commands.entity(name.entity).try_insert(edited);
        }
    }
}

impl Drawing {
    fn new(state: &HullState, motion: &HullMotion, density: f32) -> Option<Self> {
        let Transform { translation, rotation, .. } = motion.transform;
        let height = (translation + rotation * motion.centre_of_mass).y - state.contact.point.y;
        let tilt = Quat::from_rotation_arc((rotation.inverse() * Vec3::Y).normalize(), Vec3::Y);
        let place = Transform::from_translation(Vec3::Y * height - tilt * motion.centre_of_mass);
        let afloat = state.hull.as_ref()?.afloat(place.with_rotation(tilt)).ok()??;

        let (statics, (draft, size)) = (afloat.hydrostatics(), afloat.draft_and_size());
        let (ahead, radii) = if size.x > size.z {
            (Vec2::X, statics.metacentric_radii)
        } else {
            (Vec2::NEG_Y, statics.metacentric_radii.yx())
        };
        let plan = |point: Vec2| vec2(ahead.dot(point), point.perp_dot(ahead));
        let fastest = (FASTEST * (GRAVITY as f32 * size.xz().max_element()).sqrt())
            .max(1.2 * state.contact.speed);
        let speeds = (0..=SPEEDS).map(|step| fastest * f32::from(step) / f32::from(SPEEDS));
        let density = density * state.settings.drag;
        Some(Self {
            statics,
            draft,
            gm: radii + (statics.centre_of_buoyancy.y - height),
            waterline: afloat.waterline().map(|ends| ends.map(plan)).collect(),
            centre_of_buoyancy: plan(statics.centre_of_buoyancy.xz()),
            resistance: speeds
                .map(|speed| (speed, afloat.resistance(ahead.extend(0.0).xzy() * speed, density)))
                .collect(),
        })
    }

    fn ui(&self, ui: &mut Ui, motion: &HullMotion, speed: f32) {
        let Self { statics, draft, gm, .. } = self;
        let point = |point: Vec2| point.as_dvec2().to_array();
        plot("waterline", ["m", "m"]).data_aspect(1.0).show(ui, |plot| {
            for ends in &self.waterline {
                plot.line(Line::new("", ends.map(point).to_vec()).color(PLOT_COLOR));
            }
            plot.points(
                Points::new("Centre of mass", [0.0; 2]).radius(4.0_f32).color(Color32::LIGHT_RED),
            );
            plot.points(
                Points::new("Centre of buoyancy", point(self.centre_of_buoyancy))
                    .radius(2.5_f32)
                    .color(Color32::GREEN),
            );
        });
        section(ui, "Afloat", |ui| {
            let (volume, area, mass) = (statics.volume, statics.waterplane_area, motion.mass);
            row(ui, "Displaces", "", |ui| ui.label(format!("{volume:.2} m³, for {mass:.0} kg")));
            row(ui, "Draft", "", |ui| {
                ui.label(format!("{draft:.2} m, with {area:.1} m² of waterplane"))
            });
            let color = if gm.min_element() > 0.0 {
                ui.visuals().text_color()
            } else {
                ui.visuals().error_fg_color
            };
            row(
                ui,
                "GM",
                "The metacentric height. Under zero, it falls over: lower its centre of mass",
                |ui| {
                    ui.colored_label(
                        color,
                        format!("{:.2} m in roll, {:.1} m in pitch", gm.x, gm.y),
                    )
                },
            );
        });
        let curves: [(_, _, fn(&HullResistance) -> f32); 3] = [
            ("Resistance", PLOT_COLOR, HullResistance::total),
            ("Waves", Color32::ORANGE, |it| it.waves),
            ("Friction", Color32::LIGHT_GREEN, |it| it.friction),
        ];
        let legend = Legend::default().position(egui_plot::Corner::LeftTop);
        plot("resistance", ["m/s", "kN"]).legend(legend).show(ui, |plot| {
            for (name, color, part) in curves {
                let points =
                    self.resistance.iter().map(|(speed, it)| point(vec2(*speed, part(it) / 1e3)));
                plot.line(Line::new(name, points.collect::<Vec<_>>()).color(color));
            }
            plot.vline(VLine::new("", speed).color(Color32::GRAY));
        });
    }
}
