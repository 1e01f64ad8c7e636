; What ./run has GIMP 3.0 or 2.10 do: denoise a photo, and write three pictures into a folder.

(define gimp-2? (char=? (string-ref (car (gimp-version)) 0) #\2))

(define (load-photo path)
  (car (if gimp-2?
           (gimp-file-load RUN-NONINTERACTIVE path path)
           (gimp-file-load RUN-NONINTERACTIVE path))))

(define (only-layer image)
  (let ((layers ((if gimp-2? cadr car) (gimp-image-get-layers image))))
    (if (= (vector-length layers) 1)
        (vector-ref layers 0)
        (car (gimp-image-merge-visible-layers image CLIP-TO-IMAGE)))))

(define (export image path)
  (if gimp-2?
      (gimp-file-save RUN-NONINTERACTIVE image (only-layer image) path path)
      (gimp-file-save RUN-NONINTERACTIVE image path)))

; Atoms are a few pixels wide.
(define (enlarge image)
  (let ((width (car ((if gimp-2? gimp-image-width gimp-image-get-width) image)))
        (height (car ((if gimp-2? gimp-image-height gimp-image-get-height) image))))
    (gimp-context-set-interpolation INTERPOLATION-NONE)
    (gimp-image-scale image (* 6 width) (* 6 height))
    image))

(define (demonstrate photo folder)
  (let ((image (load-photo photo)))
    (export image (string-append folder "/before.png"))
    (let* ((layer (if gimp-2? (only-layer image) (vector (only-layer image))))
           (filters (car (plug-in-sparse-learn RUN-NONINTERACTIVE image layer
                                               "balanced" "" "layer" "" "" FALSE TRUE))))
      (plug-in-sparse-denoise RUN-NONINTERACTIVE image layer "balanced" 1.0 "")
      (export image (string-append folder "/after.png"))
      (export (enlarge filters) (string-append folder "/filters.png")))))
