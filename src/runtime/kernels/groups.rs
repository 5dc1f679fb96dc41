//! Divides a range into groups.

use zehat_compiler::Plan;

use super::Compiled;
use crate::Result;
use crate::backend::{DeviceInfo, DeviceKind, Format};
use crate::runtime::{NdRange, invalid};

/// The largest group that is chosen unasked. It fits every GPU, and fills any of their cores.
const USUAL_ITEMS: u32 = 256;
/// A row of a group that is this long already reads whole cache lines.
const WIDE_ROW: u32 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Groups {
    /// The size that was asked for.
    pub(crate) global: [u64; 3],
    pub(crate) size: [u32; 3],
    pub(crate) count: [u32; 3],
    pub(crate) items: u32,
    /// Whether the kernel or the range fixed the size.
    pub(crate) fixed: bool,
}

/// What a kernel asks of its groups.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupRules {
    pub(crate) fixed: Option<[u32; 3]>,
    pub(crate) whole: bool,
    /// A size that is chosen is at most `limit`, and a multiple of `multiple`.
    pub(crate) limit: u32,
    pub(crate) multiple: u32,
}

impl GroupRules {
    pub(crate) fn new(fixed: Option<[u32; 3]>, whole: bool, device: &DeviceInfo) -> Self {
        Self { fixed, whole, limit: device.max_group_size.clamp(1, USUAL_ITEMS), multiple: 1 }
    }

    pub(crate) fn of(plan: &Plan, device: &DeviceInfo) -> Self {
        let attributes = plan.source().attributes;
        let multiple =
            if plan.uses_sub_groups() { attributes.sub_group_size(None, device.sub_group_sizes()).max(1) } else { 1 };
        Self { multiple, ..Self::new(attributes.local, plan.needs_whole_groups(), device) }
    }

    /// The range that is likeliest to get the variant of a real dispatch: the smallest that has a usual group.
    pub(crate) fn one_group(&self) -> NdRange {
        let items = if self.whole { (self.limit / self.multiple).max(1) * self.multiple } else { 1 };
        let [x, y, z] = self.fixed.unwrap_or([items, 1, 1]);
        NdRange::d3(x as usize, y as usize, z as usize)
    }

    /// The groups of a range that is not empty.
    pub(crate) fn fit(&self, kernel: &str, range: &NdRange, device: &DeviceInfo) -> Result<Groups> {
        let global = range.global_size().map(|size| size as u64);
        let show = |sizes: [u64; 3]| format!("{:?}", &sizes[..range.dimensions().max(used_axes(sizes))]);
        if product(global).is_none() {
            return Err(invalid(format!(
                "the range {} overflows a 64-bit count of work-items; make it smaller",
                show(global)
            )));
        }
        let fixed = self.fixed_size(kernel, range, device)?;
        let size = match fixed {
            Some(size) => size,
            None if self.whole => self.divide(global, device).ok_or_else(|| {
                invalid(format!(
                    "kernel `{kernel}` uses sub-groups of {0}, and the range {1} cannot be divided into groups of whole \
                     ones; round the range up to a multiple of {0}, and test the id in the kernel",
                    self.multiple,
                    show(global)
                ))
            })?,
            None => self.cover(global, device),
        };
        let wide = size.map(u64::from);
        if self.whole && (0..3).any(|axis| global[axis] % wide[axis] != 0) {
            return Err(invalid(format!(
                "kernel `{kernel}` needs whole groups, as one with barriers, local memory or sub-groups does, but the \
                 range {} is not a multiple of the group {}; round the range up, and test the id in the kernel",
                show(global),
                show(wide)
            )));
        }
        let count = [0, 1, 2].map(|axis| global[axis].div_ceil(wide[axis]));
        let too_many = (0..3).any(|axis| count[axis] > device.max_group_count[axis].into());
        if too_many || product([0, 1, 2].map(|axis| count[axis] * wide[axis])).is_none() {
            return Err(invalid(format!(
                "the range {} overflows the limit of {}, which is {:?} groups, here of {}; use a smaller range and a \
                 loop in the kernel, or more dimensions",
                show(global),
                device.name,
                device.max_group_count,
                show(wide)
            )));
        }
        let count = count.map(|count| count as u32);
        Ok(Groups { global, size, count, items: size.iter().product(), fixed: fixed.is_some() })
    }

    /// Whether these groups are worth a variant of their own. The others come in as many sizes as ranges have divisors.
    pub(crate) fn specialises(&self, groups: &Groups) -> bool {
        groups.fixed || (groups.items == self.limit && groups.items.is_power_of_two())
    }

    /// Rules whose choice of groups suits a variant that the last one did not.
    #[cold]
    pub(crate) fn tightened(self, name: &str, groups: &Groups, compiled: &Compiled) -> Result<Self> {
        let Compiled { max_group_size: limit, sub_group_size, .. } = *compiled;
        let items = groups.items;
        let least = if groups.fixed { items } else { self.multiple.max(sub_group_size) };
        if items > limit && least > limit {
            let (cause, or) = match &compiled.limiting_arrays {
                Some(arrays) => (arrays.to_string(), ", or smaller arrays"),
                None => ("registers and local memory".to_owned(), ""),
            };
            return Err(invalid(format!(
                "a group of {least} work-items is too large for kernel `{name}`, whose {cause} allow {limit} on this \
                 device; use a smaller group{or}"
            )));
        }
        if groups.fixed {
            return Err(invalid(format!(
                "kernel `{name}` uses sub-groups of {sub_group_size}, which a group of {items} work-items does not \
                 divide into; make the group a multiple of {sub_group_size}"
            )));
        }
        let (limit, multiple) = (limit.min(self.limit), self.multiple.max(sub_group_size));
        Ok(Self { limit, multiple, whole: self.whole || multiple > 1, ..self })
    }

    fn fixed_size(&self, kernel: &str, range: &NdRange, device: &DeviceInfo) -> Result<Option<[u32; 3]>> {
        let dimensions = range.dimensions();
        if let Some(entries) = range.local_entries().filter(|&entries| entries != dimensions) {
            return Err(invalid(format!(
                "`local` has {entries} entries for a range of {dimensions} dimensions; give one for each"
            )));
        }
        let asked = range.local_size().map(|size| size.map(|side| side as u64));
        let declared = self.fixed.map(|size| size.map(u64::from));
        let Some(size) = asked.or(declared) else { return Ok(None) };
        let shown = &size[..dimensions.max(used_axes(size))];
        if let Some(declared) = declared.filter(|&declared| declared != size) {
            let declared = &declared[..dimensions.max(used_axes(declared))];
            return Err(invalid(format!(
                "kernel `{kernel}` is written for groups of {declared:?}, but the range asks for {shown:?}; leave out `local`"
            )));
        }
        if size.contains(&0) {
            return Err(invalid(format!("the group {shown:?} is empty; make each side at least 1")));
        }
        let (limit, sides) = (device.max_group_size, device.max_group_dimensions);
        if product(size).is_none_or(|items| items > limit.into()) || (0..3).any(|axis| size[axis] > sides[axis].into())
        {
            return Err(invalid(format!(
                "a group of {shown:?} is too large for kernel `{kernel}` on {}, which allows {limit} work-items and \
                 sides of {sides:?}; use a smaller group",
                device.name
            )));
        }
        Ok(Some(size.map(|side| side as u32)))
    }

    /// Sides that are powers of two, which the range is rounded up to.
    fn cover(&self, global: [u64; 3], device: &DeviceInfo) -> [u32; 3] {
        // A small range is spread over the device, as long as that leaves no lanes idle.
        let lanes = match (device.format, device.kind) {
            (Format::Host, _) => 1,
            (_, DeviceKind::Cpu) => 16,
            _ => 32,
        };
        let share = global.iter().product::<u64>() / u64::from(device.compute_units.max(1));
        let mut room = 1 << share.max(lanes).min(self.limit.into()).ilog2();
        let mut size = [1; 3];
        for (axis, most) in [(0, WIDE_ROW), (1, u32::MAX), (2, u32::MAX), (0, u32::MAX)] {
            let most = most.min(device.max_group_dimensions[axis]);
            while room > 1 && u64::from(size[axis]) < global[axis] && size[axis] * 2 <= most {
                (size[axis], room) = (size[axis] * 2, room / 2);
            }
        }
        size
    }

    /// The largest group that divides the range.
    fn divide(&self, global: [u64; 3], device: &DeviceInfo) -> Option<[u32; 3]> {
        let divisors = |axis: usize, room: u32| {
            let most = global[axis].min(room.min(device.max_group_dimensions[axis]).into()) as u32;
            (1..=most).rev().filter(move |&side| global[axis].is_multiple_of(side.into()))
        };
        let usual = self.cover(global, device);
        let items = usual.iter().product::<u32>();
        if items == self.limit
            && items % self.multiple == 0
            && (0..3).all(|axis| global[axis].is_multiple_of(usual[axis].into()))
        {
            return Some(usual);
        }
        let limit = self.limit;
        let rows = divisors(0, limit).flat_map(|x| divisors(1, limit / x).map(move |y| (x, y)));
        let sizes = rows.flat_map(|(x, y)| divisors(2, limit / (x * y)).map(move |z| [x, y, z]));
        let fitting = sizes.filter(|[x, y, z]| x * y * z % self.multiple == 0);
        fitting.max_by_key(|&[x, y, z]| (x * y * z, x.min(WIDE_ROW), y))
    }
}

fn product(sizes: [u64; 3]) -> Option<u64> {
    sizes.into_iter().try_fold(1, u64::checked_mul)
}

fn used_axes(sizes: [u64; 3]) -> usize {
    sizes.iter().rposition(|&size| size != 1).map_or(1, |axis| axis + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chosen_groups_keep_the_rules_and_cover_the_range() {
        let mut random = fastrand::Rng::with_seed(2);
        let device = DeviceInfo::new("test", DeviceKind::DiscreteGpu, Format::SpirV);
        let device = device.with_max_group_dimensions([256, 256, 8]).with_compute_units(20);
        for _ in 0..2000 {
            let [x, y, z] = [5000, 70, 20].map(|most| if random.u8(..4) == 0 { 1 } else { random.usize(1..most) });
            let whole = random.bool();
            let multiple = if whole && random.bool() { 16 } else { 1 };
            let rules = GroupRules { fixed: None, whole, limit: random.u32(16..=256), multiple };
            let Ok(groups) = rules.fit("k", &NdRange::d3(x, y, z), &device) else {
                assert!(
                    multiple == 16 && (x * y * (1 << z.trailing_zeros().min(3))) % 16 != 0,
                    "{x} {y} {z} {rules:?}"
                );
                continue;
            };
            assert!(groups.items <= rules.limit && groups.items % multiple == 0 && groups.size[2] <= 8);
            for (axis, asked) in [x, y, z].into_iter().enumerate() {
                let extra = (groups.size[axis] * groups.count[axis]) as usize - asked;
                assert!(extra < if whole { 1 } else { groups.size[axis] as usize }, "{groups:?}");
            }
        }
    }

    #[test]
    fn a_prime_range_gets_full_groups_and_a_small_one_is_spread() {
        let device = DeviceInfo::new("test", DeviceKind::DiscreteGpu, Format::SpirV).with_compute_units(32);
        let size = |range| GroupRules::new(None, false, &device).fit("k", &range, &device).unwrap().size;
        assert_eq!(size(NdRange::d1(1_000_003)), [256, 1, 1]);
        assert_eq!(size(NdRange::d2(1021, 1021)), [32, 8, 1]);
        assert_eq!(size(NdRange::d2(1, 1 << 20)), [1, 256, 1]);
        assert_eq!(size(NdRange::d1(1024)), [32, 1, 1]);
    }
}
