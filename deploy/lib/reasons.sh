# shellcheck shell=bash
# Reads the reasons out of a report as gpuvet prints it, one key a line. Compute nodes have no jq.

# Prints "VERDICT CODE: DEVICE: MESSAGE" for each reason. VERDICT is that of the reason's device.
reasons_in() {
  local -r report=$1 pair='^ *"([a-z_]+)": (\[|"(.*)",?)$'
  local line value list='' verdict='' device='' code=''
  while IFS= read -r line; do
    [[ $line =~ ^\ *\],?$ ]] && list=''
    [[ $line =~ $pair ]] || continue
    value=${BASH_REMATCH[3]}
    case $list.${BASH_REMATCH[1]} in
      .id | .file) device="$value: " ;;
      .verdict) verdict=$value ;;
      .reasons) list=reasons ;;
      reasons.code) code=$value ;;
      reasons.message) printf '%s\n' "${device:+$verdict} $code: $device$value" ;;
    esac
  done <<<"$report"
}

# Prints the first reason whose "VERDICT CODE" matches the pattern, and fails if none does.
first_reason() {
  local -r report=$1 pattern=$2
  local reason
  while IFS= read -r reason; do
    [[ ${reason%%:*} =~ $pattern ]] || continue
    printf '%s\n' "${reason#* }"
    return
  done < <(reasons_in "$report")
  return 1
}

# Prints why no job should run on these GPUs, and fails if nothing says so. Every reason counts,
# since a busy GPU may stand before a hung one.
fault_in() {
  local -r report=$1
  first_reason "$report" '^fail ' ||
    first_reason "$report" ' (hung|crashed|no_device|cuda_error|self_check)$'
}
