# A pod whose workload starts only on GPUs that have just passed. Copy the init container and the
# volume into your own pods.
apiVersion: v1
kind: Pod
metadata:
  name: gated-workload
spec:
  initContainers:
    - name: gpuvet
      image: gpuvet:0.1.0
      command: [/usr/share/gpuvet/kubernetes/gate.sh]
      args: [--expect-gpus, "1", --timeout, 2m]
      env:
        - name: GPUVET_HOST
          valueFrom:
            fieldRef: {fieldPath: spec.nodeName}
      resources:
        limits:
          # As many as the workload, and as --expect-gpus: the kubelet hands the same GPUs on.
          nvidia.com/gpu: 1
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        readOnlyRootFilesystem: true
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: gpuvet, mountPath: /var/lib/gpuvet}
  containers:
    - name: workload
      image: your-workload
      resources:
        limits:
          nvidia.com/gpu: 1
  volumes:
    # Outlives the container, so a fault is not retried until it passes.
    - name: gpuvet
      emptyDir: {}
