; For GIMP 3: denoises a photo with the layer effect, and shows the effect's name as a message.
(define (try-effect photo result)
  (let* ((image (car (gimp-file-load RUN-NONINTERACTIVE photo)))
         (layer (vector-ref (car (gimp-image-get-layers image)) 0))
         (effect (car (gimp-drawable-filter-new layer "sparse:denoise" ""))))
    (gimp-message (car (gimp-drawable-filter-get-name effect)))
    (gimp-drawable-merge-filter layer effect)
    (gimp-file-save RUN-NONINTERACTIVE image result)))
