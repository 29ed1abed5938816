# shellcheck shell=bash
# Turns Slurm's GPU numbers into device files. A number is a place in Slurm's own list of the
# node's GPUs: it is neither CUDA's index nor the N of /dev/nvidiaN.

# Holds the place of a MIG instance, which has no device file of its own.
declare -r instance=mig

# Prints the lines of gres.conf that apply to this node, without comments.
gres_lines() {
  local -r file=$1
  local line
  # shellcheck disable=SC2162 # A backslash joins lines here, as it does for Slurm.
  while read line || [[ $line ]]; do
    line=${line%%#*} line=${line//\"/}
    if [[ $line =~ ^include\ +([^ ]+) ]]; then
      (cd "$(dirname "$file")" && gres_lines "${BASH_REMATCH[1]}")
    elif [[ ! $line =~ ^nodename=([^ ]+) ]] ||
      [[ $'\n'$(scontrol show hostnames "${BASH_REMATCH[1]}")$'\n' == *$'\n'$SLURMD_NODENAME$'\n'* ]]; then
      printf '%s\n' " $line "
    fi
  done < <(tr -d '\r' <"$file" | tr '\t' ' ')
}

# The driver's folders are named after PCI addresses, so they sort in the order of the bus.
files_in_bus_order() {
  local -r driver=/proc/driver/nvidia LC_ALL=C
  local card minor
  local -a instances
  for card in "$driver"/gpus/*/information; do
    [[ $(<"$card") =~ Device\ Minor:[[:space:]]*([0-9]+) ]] || continue
    minor=${BASH_REMATCH[1]}
    instances=("$driver/capabilities/gpu$minor"/mig/gi*/ci*)
    ((${#instances[@]})) || echo "/dev/nvidia$minor"
    for _ in "${instances[@]}"; do echo "$instance"; done
  done
}

# Slurm keeps the order of gres.conf, unless AutoDetect is on: then it sorts by PCI address.
slurm_devices() (
  shopt -s nocasematch nullglob
  local -r gres=$(dirname "${SLURM_CONF:-/etc/slurm/slurm.conf}")/gres.conf
  local line file everywhere=off on_this_node=''
  local -a listed=()
  while IFS= read -r line; do
    if [[ $line =~ \ autodetect=([a-z]+) ]]; then
      [[ $line == ' nodename='* ]] && on_this_node=${BASH_REMATCH[1]}
      [[ $line == ' nodename='* ]] || everywhere=${BASH_REMATCH[1]}
    fi
    [[ $line == *' name=gpu '* ]] || continue
    [[ $line == *' multiplefiles='* ]] && listed+=("$instance")
    [[ $line =~ \ files?=([^ ]+) ]] || continue
    mapfile -t -O "${#listed[@]}" listed < <(scontrol show hostnames "${BASH_REMATCH[1]}")
  done < <(gres_lines "$gres")

  if [[ ${on_this_node:-$everywhere} == off ]] && ((${#listed[@]})); then
    printf '%s\n' "${listed[@]}"
    return
  fi
  for file in $(files_in_bus_order); do
    if ((${#listed[@]} == 0)) || [[ " ${listed[*]} " == *" $file "* ]]; then echo "$file"; fi
  done
)

# Prints the job's GPUs as --device takes them, or fails and prints which one is missing. A MIG
# instance whose UUID is not known stays $instance.
job_devices() {
  local -a all numbers visible chosen=()
  local -i i
  local device
  IFS=$', \n' read -rd '' -a all <<<"${GPUVET_DEVICES[*]:-$(slurm_devices)}"
  IFS=, read -ra numbers <<<"$SLURM_JOB_GPUS"
  IFS=, read -ra visible <<<"${CUDA_VISIBLE_DEVICES:-}"
  for i in "${!numbers[@]}"; do
    device=${all[numbers[i]]:-}
    # Where Slurm knows a UUID, it puts that in the number's place.
    [[ ${visible[i]:-} == MIG-* || ${visible[i]:-} == GPU-* ]] && device=${visible[i]}
    if [[ -z $device ]]; then
      echo "Slurm's GPU ${numbers[i]} is not among the node's ${#all[@]} device files"
      return 1
    fi
    chosen+=("$device")
  done
  local -r IFS=,
  echo "${chosen[*]}"
}
