//! Constants, read and written.

use super::spelling;
use crate::{Constant, Type};

/// A number as written, which takes its type from its suffix or else from its use.
#[derive(Clone, Copy)]
pub(super) struct Literal<'a> {
    negative: bool,
    radix: u32,
    digits: &'a str,
    pub suffix: Option<Type>,
}

impl<'a> Literal<'a> {
    pub fn new(negative: bool, token: &'a str) -> Self {
        let prefixed = |(prefix, radix)| Some((radix, token.strip_prefix(prefix)?));
        let (radix, rest) = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed).unwrap_or((10, token));
        // `0x1f32` has no suffix.
        let can_end = |ty: &Type| ty.is_int() || (ty.is_float() && radix == 10);
        let suffix = Type::ALL.into_iter().filter(can_end).find(|ty| rest.ends_with(ty.name()));
        Self { negative, radix, digits: &rest[..rest.len() - suffix.map_or(0, |ty| ty.name().len())], suffix }
    }

    pub fn looks_like_float(self) -> bool {
        self.radix == 10 && self.digits.contains(['.', 'e', 'E'])
    }

    pub fn to_constant(self, ty: Type) -> Result<Constant, String> {
        let text = format!("{}{}", if self.negative { "-" } else { "" }, self.digits.replace('_', ""));
        let constant = match ty {
            Type::Bool => None,
            Type::F32 | Type::F64 if self.radix != 10 => None,
            Type::F32 => text.parse().ok().filter(|x: &f32| x.is_finite()).map(|x| Constant::from_float(ty, x.into())),
            Type::F64 => text.parse().ok().filter(|x: &f64| x.is_finite()).map(|x| Constant::from_float(ty, x)),
            _ => {
                let (least, greatest) = ty.int_range();
                let value = i128::from_str_radix(&text, self.radix).ok();
                value.filter(|value| (least..=greatest).contains(value)).map(|value| Constant::from_int(ty, value))
            }
        };
        let prefix = if self.radix == 10 { String::new() } else { format!(" in base {}", self.radix) };
        constant.ok_or_else(|| format!("`{text}`{prefix} is not a value of {ty}"))
    }
}

/// The constants that are words, such as `true` and `f32.inf`.
pub(super) fn named(word: &str) -> Option<Constant> {
    let Some((ty, member)) = word.split_once('.') else { return word.parse().ok().map(Constant::from_bool) };
    let ty = spelling::ty(ty).filter(|ty| ty.is_float())?;
    match member {
        "inf" => Some(Constant::from_float(ty, f64::INFINITY)),
        "neg_inf" => Some(Constant::from_float(ty, f64::NEG_INFINITY)),
        "nan" => Some(Constant::from_bits(ty, if ty == Type::F32 { 0x7fc << 20 } else { 0x7ff8 << 48 })),
        _ => None,
    }
}

pub(super) fn write(constant: Constant, with_suffix: bool) -> String {
    let (ty, bits) = (constant.ty(), constant.bits());
    let suffix = if with_suffix { ty.name() } else { "" };
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::F32 | Type::F64 if !constant.float().is_finite() => {
            let words = ["inf", "neg_inf", "nan"].map(|member| format!("{ty}.{member}"));
            let word = words.into_iter().find(|word| named(word) == Some(constant));
            word.unwrap_or_else(|| format!("{ty}.bits({bits:#x})"))
        }
        Type::F32 => format!("{:?}{suffix}", f32::from_bits(bits as u32)),
        Type::F64 => format!("{:?}{suffix}", f64::from_bits(bits)),
        _ => format!("{}{suffix}", constant.int()),
    }
}
