//! What a body's placed waves remember of their edits, so that no edit makes them jump.

use std::f64::consts::{PI, TAU};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    settings::{
        SettingError, Water, check,
        limits::MAX_WAVES,
        validation::{check_harmonic, check_wave},
    },
    waves::{Harmonic, Wave, fade::Fade},
};

/// A wave whose wavevector changes by more than this share, or by a whole turn of phase at the
/// body's far corner, is faded out and replaced. Sliding it would race its crests across the water.
const MAX_SLIDE: f64 = 0.5;

/// When an edit is made, and to how large a body.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    pub time: f64,
    /// Seconds of the clock for each of the player's, in which blends are timed.
    pub rate: f64,
    /// Whether a change of weather that is under way is to take a new `weather_time`.
    pub is_retimed: bool,
    pub duration: f64,
    /// Metres from the origin to the furthest water.
    pub radius: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Trains(Vec<Train>);

/// One wave through its edits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Train {
    /// The setting behind it, or `None` while it fades out.
    wave: Option<Wave>,
    target: Harmonic,
    blend: Option<Blend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Blend {
    from: Harmonic,
    start: f64,
    end: f64,
}

impl Trains {
    pub fn new(water: &Water) -> Self {
        Self(water.waves.iter().map(|wave| Train::fresh(wave, water.depth)).collect())
    }

    pub fn fades(&self) -> impl Iterator<Item = Fade> {
        self.0.iter().filter_map(|train| Some(train.blend?.fade()))
    }

    /// The most that they move water sideways, at any time.
    pub fn max_sway(&self) -> f64 {
        self.0
            .iter()
            .map(|train| train.target.sway.max(train.blend.map_or(0.0, |it| it.from.sway)))
            .sum()
    }

    pub fn harmonics(&self, time: f64) -> impl Iterator<Item = Harmonic> {
        self.0.iter().map(move |train| train.at(time))
    }

    pub fn head_for(&self, water: &Water) -> bool {
        let own =
            self.0.iter().filter_map(|train| Some((train.wave?, train.target.angular_frequency)));
        // Another processor may round a frequency otherwise.
        let is_same = |((own, frequency), wave): ((Wave, f64), &Wave)| {
            own == *wave && (frequency - wave.angular_frequency(water.depth)).abs() < 1e-9
        };
        own.clone().count() == water.waves.len() && own.zip(&water.waves).all(is_same)
    }

    /// Heads for the waves of `water`, from wherever the surface is.
    pub fn retarget(&mut self, water: &Water, edit: Edit) {
        let (trains, fresh) = (&mut self.0, |wave| Train::fresh(wave, water.depth));
        let (mut old, mut fading): (Vec<_>, Vec<_>) =
            trains.drain(..).partition(|train| train.wave.is_some());
        let is_edit = !old.iter().map(|train| train.wave).eq(water.waves.iter().copied().map(Some));

        // Waves have no names, so each takes the likeliest of the old trains that are left.
        let likenesses: [fn(&Wave, &Wave) -> bool; 3] = [
            Wave::eq,
            |a, b| (a.direction, a.wavelength) == (b.direction, b.wavelength),
            |_, _| true,
        ];
        let mut inherited = vec![None; water.waves.len()];
        for is_like in likenesses {
            for (wave, slot) in
                water.waves.iter().zip(&mut inherited).filter(|(_, slot)| slot.is_none())
            {
                let index =
                    old.iter().position(|train| train.wave.is_some_and(|old| is_like(&old, wave)));
                *slot = index.map(|index| old.remove(index));
            }
        }
        for (new, train) in water.waves.iter().map(fresh).zip(inherited) {
            trains.push(match train {
                Some(train) => train.become_or_fade(new, &mut fading, edit),
                None => new.eased_from(silent(new.target), edit),
            });
        }
        fading.retain(|train| train.at(edit.time).amplitude > 0.0);
        fading.extend(old.into_iter().map(|train| train.faded(edit)));
        fading.sort_by(|a, b| a.at(edit.time).amplitude.total_cmp(&b.at(edit.time).amplitude));
        trains.extend(&fading[fading.len().saturating_sub(MAX_WAVES)..]);
        if is_edit && edit.duration == 0.0 {
            self.end_blends(|_| true);
        }
    }

    /// Forgets the blends that are over, or that the clock was set back from.
    pub fn settle(&mut self, time: f64) {
        self.end_blends(|blend| blend.fade().is_over(time));
    }

    fn end_blends(&mut self, ends: impl Fn(&Blend) -> bool) {
        self.0.retain_mut(|train| {
            train.blend.take_if(|blend| ends(blend));
            train.wave.is_some() || train.blend.is_some()
        });
    }

    pub fn validate(&self) -> Result<(), SettingError> {
        check("trains.len()", self.0.len(), 0..=2 * MAX_WAVES)?;
        for (index, train) in self.0.iter().enumerate() {
            train.validate().map_err(|error| error.within(format_args!("trains[{index}]")))?;
        }
        Ok(())
    }
}

impl Blend {
    fn fade(&self) -> Fade {
        Fade { start: self.start, end: self.end }
    }
}

impl Train {
    fn fresh(wave: &Wave, depth: f64) -> Self {
        Self { wave: Some(*wave), target: wave.harmonic(depth), blend: None }
    }

    fn at(&self, time: f64) -> Harmonic {
        let Some(blend) =
            self.blend.filter(|blend| time < blend.end && !blend.fade().is_over(time))
        else {
            return self.target;
        };
        let (from, to, share) = (blend.from, self.target, blend.fade().progress(time));
        Harmonic {
            wavevector: from.wavevector.lerp(to.wavevector, share),
            angular_frequency: to.angular_frequency,
            phase: from.phase.lerp(to.phase, share),
            amplitude: from.amplitude.lerp(to.amplitude, share),
            sway: from.sway.lerp(to.sway, share),
        }
    }

    /// Continues this train as `new`. If they are too unlike for that, this one joins `fading`.
    fn become_or_fade(self, mut new: Self, fading: &mut Vec<Self>, edit: Edit) -> Self {
        let (time, frequency) = (edit.time, new.target.angular_frequency);
        if (self.wave, self.target.angular_frequency) == (new.wave, frequency) {
            return self;
        }
        // A new frequency would be multiplied by all the time so far. Anchor the phase instead, so
        // that it applies from now on.
        let anchored = |old: Harmonic| old.phase + (frequency - old.angular_frequency) * time;
        let set_phase = self.wave.map_or(0.0, |wave| wave.phase);
        new.target.phase = (new.target.phase + anchored(self.target) - set_phase).rem_euclid(TAU);

        let now = self.at(time);
        let slide = now.wavevector.distance(new.target.wavevector);
        if slide > MAX_SLIDE * now.wavevector.length() || slide * edit.radius > TAU {
            fading.push(self.faded(edit));
            return new.eased_from(silent(new.target), edit);
        }
        let shorter_way = (anchored(now) - new.target.phase + PI).rem_euclid(TAU) - PI;
        new.eased_from(Harmonic { phase: new.target.phase + shorter_way, ..now }, edit)
    }

    fn faded(self, edit: Edit) -> Self {
        let now = self.at(edit.time);
        Self { wave: None, target: silent(now), blend: None }.eased_from(now, edit)
    }

    fn eased_from(self, from: Harmonic, edit: Edit) -> Self {
        Self {
            blend: Some(Blend { from, start: edit.time, end: edit.time + edit.duration }),
            ..self
        }
    }

    /// Refuses what no edit could have made, and would put NaN in the surface.
    fn validate(&self) -> Result<(), SettingError> {
        self.wave.as_ref().map_or(Ok(()), check_wave)?;
        let from = self.blend.map_or(self.target, |blend| blend.from);
        [self.target, from].iter().try_for_each(check_harmonic)?;
        let slide = from.wavevector.distance(self.target.wavevector) / from.wavevector.length();
        check("blend.from.wavevector's change", slide, 0.0..=MAX_SLIDE + 1e-6)?;
        self.blend
            .map_or(Ok(()), |blend| check("blend's duration", blend.end - blend.start, 0.0..=1e7))
    }
}

fn silent(harmonic: Harmonic) -> Harmonic {
    Harmonic { amplitude: 0.0, sway: 0.0, ..harmonic }
}
